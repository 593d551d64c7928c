// The keys of a recording's page. They are letters and arrows, which every keyboard layout has.
import { run } from "./commands.js";
import { chooseNothing, chosen, stepEntity, stepIn, stepOut, stepWord } from "./selection.js";

const COMMANDS = {
  e: "edit",
  F2: "edit",
  t: "relabel",
  a: "add",
  h: "start-earlier",
  j: "start-later",
  k: "end-earlier",
  l: "end-later",
  Delete: "remove",
  Backspace: "remove",
  s: "speaker",
  r: "rename",
  c: "link",
};

function actionOf({ key, shiftKey, ctrlKey, metaKey, altKey, target }, playChosen) {
  if (altKey || target.closest("input:not([type=checkbox]), select, dialog")) return null;
  if (ctrlKey || metaKey) {
    const name = { z: shiftKey ? "redo" : "undo", y: "redo" }[key.toLowerCase()];
    return name && (() => run(name));
  }
  if (key === "n" || key === "p") return () => stepEntity(key === "n" ? 1 : -1);
  const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
  if (step && !target.matches("audio")) return () => stepWord(step, shiftKey);
  if (!chosen) return null;
  if (key in COMMANDS) return () => run(COMMANDS[key]);
  if (key === "Escape") return chooseNothing;
  return target.matches(".w, .e") && { Enter: playChosen, ArrowUp: stepOut, ArrowDown: stepIn }[key];
}

export function listenToKeys(playChosen) {
  document.addEventListener("keydown", (event) => {
    const action = actionOf(event, playChosen);
    if (!action) return;
    event.preventDefault();
    // The browser's own highlight would otherwise stay on words that are no longer the chosen ones.
    if (!getSelection().isCollapsed) getSelection().removeAllRanges();
    action();
  });
}
