"use strict";
// What the review page and the page of errors share: their language, playing, keys and filters.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const entities = all(".e");
const words = all(".w");
const rankOfWord = new Map(words.map((word, rank) => [word, rank]));

// Language

const wordings = JSON.parse(byId("wording").textContent);
const language = navigator.languages.map((tag) => tag.split("-")[0]).find((code) => code in wordings) ?? "en";
const labelNames = new Map(wordings[language].labels);
const say = (key, values) => wordings[language].words[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);

if (language !== document.documentElement.lang) {
  document.documentElement.lang = language;
  for (const element of all("[data-say]")) Object.assign(element, { textContent: say(element.dataset.say), lang: language });
  for (const element of all("[data-say-label]")) element.ariaLabel = say(element.dataset.sayLabel);
  for (const element of all("[placeholder]")) element.placeholder = element.ariaLabel;
  for (const element of all("[data-say-family]")) element.textContent = labelNames.get(element.dataset.sayFamily);
  for (const button of all(".time")) button.ariaLabel = say("play_from", { time: button.textContent });
  for (const entity of entities) {
    entity.dataset.name = labelNames.get(entity.dataset.label);
    if (entity.ariaLabel) entity.ariaLabel = entity.dataset.name;
  }
}

// Playing

const audio = document.querySelector("audio");
const player = audio && new Player(audio);
const follower = audio && new Follower(player);
const sections = all("section[data-audio]");
// By a section's address: the sound that the page holds in its place, or the promise of it.
const addresses = new Map();
const playing = { section: null, element: null };
const sameSound = (a, b) => a.dataset.origin === b?.dataset.origin && a.dataset.audio === b.dataset.audio;

/** A browser cannot seek on a server that has no ranges. Such a server answers with the whole file, which is kept. */
async function seekableAddress(address) {
  try {
    const answer = await fetch(address, { headers: { Range: "bytes=0-0" }, cache: "no-store" });
    return answer.status === 200 ? URL.createObjectURL(await answer.blob()) : address;
  } catch {
    return address;
  }
}

/** Give the player the sound of a section, and then play `element`, if there is one. */
async function open(section, element) {
  Object.assign(playing, { section, element });
  const { audio: address, origin, file } = section.dataset;
  follower.follow(...sections.filter((other) => sameSound(other, section)));
  byId("locate").hidden = true;
  if (file && location.protocol !== "file:" && !addresses.has(address)) addresses.set(address, seekableAddress(address));
  let sound = addresses.get(address) ?? address;
  if (sound instanceof Promise) {
    audio.removeAttribute("src");
    audio.load();
    sound = await sound;
    if (playing.section !== section || playing.element !== element) return;
  }
  player.open(sound, Number(origin));
  if (element) player.playElement(element);
}

function play(element) {
  const section = element.closest("section[data-audio]");
  if (!section || !(element.matches("[data-start]") || element.querySelector("[data-start]"))) return;
  if (!sameSound(section, playing.section) || !audio.src) return open(section, element);
  playing.element = element;
  player.playElement(element);
}

if (audio) open(sections[0], null);

byId("main").addEventListener("click", ({ target, altKey }) => {
  const element = (altKey && target.closest(".w")) || Player.clicked(target);
  if (!element || !getSelection().isCollapsed) return;
  focusOn(element);
  play(element);
});

// Keys

function focusOn(element) {
  if (!element) return;
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus();
}

function step(elements, forwards) {
  const side = forwards ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const inText = byId("main").contains(document.activeElement);
  const from = inText ? document.activeElement : (document.querySelector(".e.current") ?? byId("main"));
  const beyond = (element) => from.compareDocumentPosition(element) & side && !element.closest("[hidden]");
  if (rankOfWord.has(from) && elements === words) {
    const next = words[rankOfWord.get(from) + (forwards ? 1 : -1)];
    if (!next || beyond(next)) return focusOn(next);
  }
  focusOn(forwards ? elements.find(beyond) : elements.findLast(beyond));
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("[type=search], select")) return;
  if (key === "n" || key === "p") step(entities.filter((item) => item.matches(":not(.off, .part)")), key === "n");
  else if (target.matches(".time, .w, .e") && (key === "ArrowRight" || key === "ArrowLeft")) step(words, key === "ArrowRight");
  else if (key === "Enter" && target.matches(".w, .e")) play(target);
  else if (player && Player.isToggle(event)) player.toggle();
  else return;
  event.preventDefault();
});
// Firefox presses a button when the key comes up.
document.addEventListener("keyup", (event) => player && Player.isToggle(event) && event.preventDefault());

// Filters

/** The values that are ticked in a group, or null if the page has no such group. */
const checked = (id) => byId(id) && new Set(all(`#${id} :checked`).map((box) => box.value));

/** Take the marks off the entities that are not `wanted`, and off components if those are not asked for. */
function showEntities(wanted) {
  const parts = byId("parts").checked;
  // Parents come first, so a component can follow its own.
  for (const entity of entities) {
    const isPart = !entity.dataset.family;
    const off = isPart ? !parts || entity.parentElement.classList.contains("off") : !wanted(entity);
    entity.classList.toggle("off", off);
    if (!isPart) entity.tabIndex = off ? -1 : 0;
  }
}

/** Run `filter` now, and whenever the controls change. */
function filterWith(filter) {
  const state = () => JSON.stringify(all("aside :is(input, select)").map((control) => [control.checked, control.value]));
  let applied = null;
  const apply = () => {
    if (applied !== (applied = state())) filter();
  };
  document.querySelector("aside").addEventListener("input", apply);
  // After Back, a browser restores the controls late, and with no event of theirs.
  addEventListener("pageshow", () => setTimeout(apply));
  apply();
}

if (matchMedia("(max-width: 50rem)").matches) for (const panel of all("aside details")) panel.open = false;
