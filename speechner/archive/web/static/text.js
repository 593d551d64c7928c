// The transcript that is shown. Its element gets the event "replaced" each time that it is read again.
import { all, byId, update } from "./page.js";
import { thisPage } from "./requests.js";

export const text = byId("text");
export const revision = () => Number(text.dataset.revision);
/** The address of one of this recording's routes, such as "corrections". */
export const route = (name) => `/api/${name}/${encodeURIComponent(text.dataset.id)}`;

/** In order, so that a word's place here is its index in the transcript. */
export let words = [];
export const spanOf = (entity) => [Number(entity.dataset.first), Number(entity.dataset.stop)];
/** The entities that are shown, each before those inside it. */
export const entities = (within = text) => all(".e:not(.off)", within);

export function entityAt([first, stop], label) {
  const found = all(`.e[data-first="${first}"][data-stop="${stop}"]`, text);
  return found.find((entity) => entity.dataset.label === label) ?? null;
}

export function textOf([first, stop]) {
  const range = new Range();
  range.setStartBefore(words[first]);
  range.setEndAfter(words[stop - 1]);
  // The times and the speakers between two passages are no part of the text.
  const copy = range.cloneContents();
  for (const other of all(".time, .speaker", copy)) other.replaceWith(" ");
  return copy.textContent.replace(/\s+/g, " ").trim();
}

export function showComponents() {
  for (const part of all(".part", text)) part.classList.toggle("off", !byId("parts").checked);
}

function prepare() {
  words = all(".w", text);
  showComponents();
  // Tab leaves the text at once. The keys n and p step through its entities.
  for (const control of all(".e, .time", text)) control.tabIndex = -1;
}

/** Read the page again, and give whether it had changed. What is on the screen stays where it is. */
export async function reload(isWanted = () => true) {
  const html = await thisPage();
  if (html.includes(` data-revision="${revision()}"`) || !isWanted()) return false;
  const rank = [...text.children].findIndex((passage) => passage.getBoundingClientRect().bottom > 0);
  const top = () => text.children[rank]?.getBoundingClientRect().top;
  const before = top();
  update(html);
  prepare();
  scrollBy(0, top() - before || 0);
  text.dispatchEvent(new Event("replaced"));
  return true;
}

byId("parts").addEventListener("change", showComponents);
prepare();
