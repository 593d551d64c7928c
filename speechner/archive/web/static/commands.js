// What the buttons and the keys do to the chosen words.
import { askForLabel, askForName, askForText } from "./asking.js";
import { copyLink } from "./mentions.js";
import { byId, say } from "./page.js";
import { isSaving, save } from "./saving.js";
import { chooseEntity, chooseNothing, chooseWords, chosen, focusChosen } from "./selection.js";
import { entityAt, showComponents, text, textOf, words } from "./text.js";

/** Choose an entity of the new text or, if it has none such, its words. */
function chooseAgain(span, label) {
  const entity = entityAt(span, label);
  if (entity?.matches(".off")) {
    byId("parts").checked = true;
    showComponents();
  }
  if (entity) chooseEntity(entity);
  else chooseWords(span[0], Math.max(span[0], span[1] - 1));
}

const correct = (change, span, label) => save("corrections", change, () => chooseAgain(span, label));
const speakerOf = ([first]) => words[first].closest(".passage").dataset.speaker;

function moveEdges({ span, label }, startStep, endStep) {
  const moved = [span[0] + startStep, span[1] + endStep];
  return label && correct({ change: "edges", span, label, new_span: moved }, moved, label);
}

function stepHistory(name) {
  const span = chosen?.span;
  return save(name, {}, () => (span ? chooseWords(span[0]) : chooseNothing()));
}

export async function renameSpeaker(speaker, suggested) {
  if (isSaving()) return;
  const name = await askForName(say("rename_title", { speaker }), suggested ?? speaker);
  if (name && name !== speaker) await save("corrections", { change: "rename", speaker, name }, chooseNothing);
}

// Each takes the chosen `span`, with the `label` of the chosen entity if it is one.
const ON_WORDS = {
  async edit({ span, label }) {
    const [typed, before] = [await askForText(span), words.length];
    if (typed === null) return focusChosen();
    const rewritten = () => chooseAgain([span[0], span[1] + words.length - before], label);
    await save("corrections", { change: "words", span, text: typed }, rewritten);
  },
  async add({ span }) {
    const label = await askForLabel(span);
    if (label) await correct({ change: "add", span, label }, span, label);
  },
  async relabel({ span, label }) {
    if (!label) return ON_WORDS.add({ span });
    const picked = await askForLabel(span, label);
    if (picked && picked !== label) await correct({ change: "label", span, label, new_label: picked }, span, picked);
  },
  async speaker({ span }) {
    const name = await askForName(say("who_says", { text: textOf(span) }), speakerOf(span) ?? "");
    if (name) await correct({ change: "speaker", span, name }, span);
  },
  rename: ({ span }) => speakerOf(span) && renameSpeaker(speakerOf(span)),
  remove: ({ span, label }) => label && correct({ change: "remove", span, label }, span),
  "start-earlier": (target) => moveEdges(target, -1, 0),
  "start-later": (target) => moveEdges(target, 1, 0),
  "end-earlier": (target) => moveEdges(target, 0, -1),
  "end-later": (target) => moveEdges(target, 0, 1),
  link: copyLink,
};

export const canStep = (name) => (name === "undo" ? "canUndo" : "canRedo") in text.dataset;

export function run(name) {
  if (isSaving()) return;
  if (name in ON_WORDS) chosen && ON_WORDS[name]({ span: chosen.span, label: chosen.entity?.dataset.label });
  else if (canStep(name)) stepHistory(name);
}
