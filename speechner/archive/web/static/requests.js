// Talking to the server. A failure is an Error with the API's `code`.
import { canSay, element, notify, say } from "./page.js";

export const failure = (code, message = "") => Object.assign(new Error(message), { code });

/** The error in the user's language, if the page has words for it, and else as the server put it. */
export const explain = ({ code, message }) =>
  code !== "failed" && canSay(`error_${code}`) ? say(`error_${code}`) : `${say("error_failed")} ${message}`;

export async function request(address, options) {
  const answer = await fetch(address, options).catch(() => Promise.reject(failure("offline")));
  if (answer.ok) return answer;
  const { code, error } = await answer.json().catch(() => ({ code: "failed", error: answer.statusText }));
  throw failure(code, error);
}

export async function post(address, body) {
  const headers = { "Content-Type": "application/json" };
  return (await request(address, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

export const thisPage = async () => (await request(location.pathname + location.search)).text();

// A download is fetched first, so that a failure is a message and not a file or a page of JSON.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches("[data-download]")) return;
  event.preventDefault();
  const button = form.querySelector("button");
  Object.assign(button, { disabled: true, ariaBusy: "true" });
  try {
    const answer = await request(`${form.action}?${new URLSearchParams(new FormData(form))}`);
    const [, encoded, plain] = answer.headers.get("Content-Disposition").match(/filename(?:\*=utf-8''(.+)|="(.+)")/);
    const href = URL.createObjectURL(await answer.blob());
    element("a", { href, download: plain ?? decodeURIComponent(encoded) }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    notify(explain(error));
  }
  Object.assign(button, { disabled: false, ariaBusy: null });
});
