// The words or the entity that the commands apply to. The text gets the event "chosen" when that changes.
import { all } from "./page.js";
import { entities, spanOf, text, words } from "./text.js";

/** Null, or `span`, `entity` if it is one, and the `anchor` and `caret` words from which the span grows. */
export let chosen = null;

function choose(next, focus = true) {
  for (const marked of all(".chosen, .current", text)) marked.classList.remove("chosen", "current");
  chosen = next;
  if (chosen?.entity) chosen.entity.classList.add("current");
  else if (chosen) for (const word of words.slice(...chosen.span)) word.classList.add("chosen");
  text.dispatchEvent(new Event("chosen"));
  if (chosen && focus) focusChosen();
}

export function focusChosen() {
  const element = chosen ? (chosen.entity ?? words[chosen.caret]) : text;
  if (chosen) element.tabIndex = -1;
  element.focus({ preventScroll: true });
  if (chosen) Follower.reveal(element);
}

export const chooseNothing = () => choose(null);

export function chooseWords(anchor, caret = anchor, focus = true) {
  if (!words.length) return chooseNothing();
  [anchor, caret] = [anchor, caret].map((index) => Math.max(0, Math.min(index, words.length - 1)));
  choose({ span: [Math.min(anchor, caret), Math.max(anchor, caret) + 1], entity: null, anchor, caret }, focus);
}

export function chooseEntity(entity) {
  if (!entity) return;
  const span = spanOf(entity);
  choose({ span, entity, anchor: span[0], caret: span[1] - 1 });
}

/** The first word in view, from which the keys start when nothing is chosen. */
function firstInView() {
  const passage = [...text.children].find((item) => item.getBoundingClientRect().top > 0) ?? text.lastElementChild;
  return Number(text.querySelector(".now")?.dataset.w ?? passage?.dataset.first ?? 0);
}

export function stepWord(step, extend) {
  if (!chosen) chooseWords(firstInView());
  else if (extend) chooseWords(chosen.anchor, chosen.caret + step);
  else chooseWords(step > 0 ? chosen.span[1] : chosen.span[0] - 1);
}

export function stepEntity(step) {
  const types = entities().filter((entity) => entity.dataset.family);
  const [rank, from] = [types.indexOf(chosen?.entity), chosen?.span[0] ?? firstInView()];
  if (rank >= 0) chooseEntity(types[rank + step]);
  else if (step > 0) chooseEntity(types.find((entity) => spanOf(entity)[0] >= from));
  else chooseEntity(types.findLast((entity) => spanOf(entity)[0] <= from));
}

export const stepOut = () => chooseEntity((chosen.entity ?? words[chosen.caret]).parentElement.closest(".e:not(.off)"));

export function stepIn() {
  const [inner] = chosen.entity ? entities(chosen.entity) : [];
  if (inner) chooseEntity(inner);
  else chooseWords(chosen.span[0]);
}

// Dragging the mouse or a finger over words chooses them.
document.addEventListener("selectionchange", () => {
  const dragged = getSelection();
  if (dragged.isCollapsed || !text.contains(dragged.anchorNode) || text.querySelector("input")) return;
  const range = dragged.getRangeAt(0);
  const touched = [...text.children]
    .filter((passage) => range.intersectsNode(passage))
    .flatMap((passage) => all(".w", passage))
    .filter(({ firstChild: own }) => range.intersectsNode(own))
    .filter(({ firstChild: own }) => !(own === range.startContainer && range.startOffset === own.length))
    .filter(({ firstChild: own }) => !(own === range.endContainer && range.endOffset === 0));
  if (touched.length) chooseWords(Number(touched[0].dataset.w), Number(touched.at(-1).dataset.w), false);
});
