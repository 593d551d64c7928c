// Sending a change, and showing whether it was saved.
import { byId, notify, say } from "./page.js";
import { explain, post } from "./requests.js";
import { chooseNothing } from "./selection.js";
import { reload, revision, route, text } from "./text.js";

/** While a change is on its way the words may be about to move, so no other may be made. */
export const isSaving = () => text.ariaBusy === "true";

export function showStatus(key) {
  byId("status").textContent = key ? say(key) : "";
  byId("status").className = key ?? "";
}

/** Post to the route `name`, show the new text, and then call `saved`. "Saved" means that it is on the disk. */
export async function save(name, change, saved) {
  text.ariaBusy = "true";
  showStatus("saving");
  notify();
  let status = "not_saved";
  try {
    await post(route(name), { ...change, revision: revision() });
    status = "saved";
    await reload();
    saved();
  } catch (error) {
    const typed = change.text ?? change.name;
    const reason = error.code === "conflict" ? [say("changed_elsewhere"), say("make_again")] : [explain(error)];
    if (error.code === "conflict" && (await reload().catch(() => false))) chooseNothing();
    notify(...reason, typed && status !== "saved" ? say("you_typed", { text: typed }) : "");
  }
  text.ariaBusy = null;
  showStatus(status);
}

/** A tab that comes back into view shows what was changed meanwhile, unless a change is being made in it. */
async function catchUp() {
  const isIdle = () => !document.hidden && !isSaving() && !document.querySelector("#text input, dialog[open]");
  if (!isIdle() || !(await reload(isIdle).catch(() => false))) return;
  chooseNothing();
  notify(say("changed_elsewhere"));
}

document.addEventListener("visibilitychange", catchUp);
// After Back, a browser shows the page as it first received it.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted || performance.getEntriesByType("navigation")[0]?.type === "back_forward") catchUp();
});
addEventListener("beforeunload", (event) => isSaving() && event.preventDefault());
