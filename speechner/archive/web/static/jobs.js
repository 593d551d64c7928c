// The progress of the recordings that are being added.
import { byId, element, say } from "./page.js";
import { request } from "./requests.js";

const POLL_MS = 700;
const SHOWN = 8;

/** A row of the list. Its bar has no value where the progress is not known. */
export function jobRow({ name, state, progress, link, partial, error }) {
  const percent = progress !== undefined && state !== "done" ? ` ${Math.floor(100 * progress)} %` : "";
  const row = element(
    "li",
    { className: state },
    link ? element("a", { href: link }, name) : element("span", {}, name),
    element("small", {}, say(`job_${state}`), percent, partial ? ` ${say("partial")}` : ""),
  );
  if (["sending", "loading", "decoding"].includes(state)) {
    row.append(element("progress", { ariaLabel: name, ...(percent && { value: progress }) }));
  }
  if (error) row.append(element("p", {}, error));
  return row;
}

export function tidyQueue() {
  byId("queue").hidden = !byId("queue").querySelector("li") && !byId("waiting").textContent;
  byId("forget").hidden = !byId("queue").querySelector(".done, .failed");
}

/** Keep the list up to date while there is work, and call `changed` when the archive has grown. */
export function watchJobs(changed) {
  let [timer, latest, drawn, settled] = [0, 0, "", "false 0"];

  async function look() {
    clearTimeout(timer);
    const own = ++latest;
    let busy = true;
    try {
      const text = await (await request(`/api/jobs?limit=${SHOWN}`)).text();
      if (own !== latest) return;
      const { scanning, counts, jobs } = JSON.parse(text);
      if (drawn !== (drawn = text)) byId("jobs").replaceChildren(...jobs.map(jobRow));
      byId("waiting").textContent = scanning ? say("scanning") : say("waiting_count", { count: counts.waiting });
      tidyQueue();
      if (settled !== (settled = `${scanning} ${counts.done}`)) await changed();
      busy = scanning || counts.waiting + counts.loading + counts.decoding > 0;
    } catch {
      // The server may be starting again, and then goes on with its queue.
    }
    if (busy && own === latest) timer = setTimeout(look, POLL_MS);
  }

  byId("forget").addEventListener("click", async () => {
    for (const row of byId("uploads").querySelectorAll(".failed")) row.remove();
    await request("/api/jobs", { method: "DELETE" });
    look();
  });
  document.addEventListener("visibilitychange", () => document.hidden || look());
  look();
  return look;
}
