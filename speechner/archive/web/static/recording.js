// A recording's page: what the mouse does, and the state of the bar of tools.
import { canStep, renameSpeaker, run } from "./commands.js";
import { listenToKeys } from "./keys.js";
import { offerMasking } from "./masking.js";
import { followLink, timesOf } from "./mentions.js";
import { all, byId, say } from "./page.js";
import { showStatus } from "./saving.js";
import { chooseEntity, chooseWords, chosen } from "./selection.js";
import { audio, follower, player } from "./sound.js";
import { entityAt, text, textOf } from "./text.js";

const CONTEXT_SECONDS = 3;
const button = (name) => document.querySelector(`[data-command="${name}"]`);

function playChosen() {
  const times = timesOf(chosen.span);
  if (times) player?.play(...times);
}

function showTools() {
  byId("tools").hidden = !chosen;
  byId("hint").hidden = Boolean(chosen);
  byId("tools").classList.toggle("on-entity", Boolean(chosen?.entity));
  byId("chosen").textContent = chosen ? textOf(chosen.span) : "";
}

function showText() {
  for (const name of ["undo", "redo"]) button(name).disabled = !canStep(name);
  for (const name of all(".speaker", text)) name.title = say("rename");
  follower?.follow(text);
}

text.addEventListener("mousedown", (event) => event.shiftKey && chosen && event.preventDefault());
text.addEventListener("click", ({ target, shiftKey, altKey }) => {
  const word = target.closest(".w");
  const element = (altKey && word) || Player.clicked(target);
  if (target.matches(".speaker")) return renameSpeaker(target.textContent);
  if (shiftKey && chosen && word) return chooseWords(chosen.anchor, Number(word.dataset.w));
  if (!element || target.matches("input") || !getSelection().isCollapsed) return;
  if (element.matches(".time")) return player?.playElement(element);
  // A second click on an entity reaches the word inside it.
  if (word && (element === word || element === chosen?.entity)) chooseWords(Number(word.dataset.w));
  else chooseEntity(element);
  playChosen();
});
// A first click may scroll the text or open the tools over it, so the second counts wherever it lands.
let firstClicked = null;
function editOnSecondClick(event) {
  if (event.detail === 1) firstClicked = event.target.closest(".w");
  if (event.detail !== 2 || !firstClicked?.isConnected) return;
  event.preventDefault();
  event.stopPropagation();
  getSelection().removeAllRanges();
  chooseWords(Number(firstClicked.dataset.w));
  run("edit");
}
document.addEventListener("click", editOnSecondClick, { capture: true });

document.addEventListener("click", ({ target }) => {
  const { command, rename, name, spans } = target.closest("button")?.dataset ?? {};
  if (command) run(command);
  if (rename) renameSpeaker(rename, name);
  if (!spans) return;
  // Each click on a name of the index goes on to its next mention.
  const mentions = JSON.parse(spans).map(([first, stop, label]) => entityAt([first, stop], label));
  chooseEntity(mentions[(mentions.indexOf(chosen?.entity) + 1) % mentions.length]);
  playChosen();
});

/** The player waits a little before the linked mention, since a page may not start to play by itself. */
function openLink() {
  const times = followLink() && timesOf(chosen.span);
  if (times && audio) audio.currentTime = Math.max(0, times[0] - CONTEXT_SECONDS);
}

text.addEventListener("chosen", showTools);
text.addEventListener("replaced", showText);
addEventListener("hashchange", openLink);
listenToKeys(playChosen);
showText();
if (audio) {
  const isPreparing = () => byId("status").className === "preparing";
  audio.addEventListener("loadstart", () => byId("status").textContent || showStatus("preparing"));
  for (const name of ["loadedmetadata", "error"]) audio.addEventListener(name, () => isPreparing() && showStatus());
  player.open(text.dataset.audio);
  offerMasking();
}
if (matchMedia("(max-width: 60rem)").matches) byId("index-panel").open = false;
openLink();
