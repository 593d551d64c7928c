"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const audio = document.querySelector("audio");
const entities = all(".e");
const words = all(".w");
const rankOfWord = new Map(words.map((word, rank) => [word, rank]));

// Playing

// Recognisers clip the edges of words.
const MARGIN = 0.05;
const chosenFiles = new Map();
const playing = { section: null, words: [], word: null, from: 0, until: Infinity };

function play(element) {
  const section = element.closest("section[data-audio]");
  const timed = element.matches("[data-start]") ? [element] : all("[data-start]", element);
  if (!section || !timed.length) return;
  const origin = Number(section.dataset.origin);
  if (playing.section !== section) {
    if (playing.section?.dataset.audio !== section.dataset.audio) {
      audio.src = chosenFiles.get(section.dataset.audio) ?? section.dataset.audio;
      byId("locate").hidden = true;
    }
    playing.section = section;
    playing.words = all(".w[data-start]", section).sort((a, b) => a.dataset.start - b.dataset.start);
  }
  playing.from = Math.max(0, timed[0].dataset.start - origin - MARGIN);
  playing.until = (timed.at(-1).dataset.end ?? Infinity) - origin + MARGIN;
  audio.currentTime = playing.from;
  audio.play().catch(() => {});
}

function follow() {
  if (!audio.paused && audio.currentTime >= playing.until) {
    playing.until = Infinity;
    audio.pause();
  }
  const time = audio.currentTime + Number(playing.section.dataset.origin);
  let [low, high] = [0, playing.words.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (playing.words[middle].dataset.start <= time) low = middle + 1;
    else high = middle;
  }
  const word = audio.paused || time > playing.words[low - 1]?.dataset.end ? null : playing.words[low - 1];
  if (word !== playing.word) {
    playing.word?.classList.remove("now");
    word?.classList.add("now");
    playing.word = word;
  }
}

function followEachFrame() {
  follow();
  if (!audio.paused) requestAnimationFrame(followEachFrame);
}

if (audio) {
  playing.section = document.querySelector("section[data-audio]");
  playing.words = all(".w[data-start]", playing.section).sort((a, b) => a.dataset.start - b.dataset.start);
  audio.src = playing.section.dataset.audio;
  audio.addEventListener("play", followEachFrame);
  // A tab in the background gets no frames.
  audio.addEventListener("timeupdate", follow);
  audio.addEventListener("seeking", () => {
    if (Math.abs(audio.currentTime - playing.from) > 0.1) playing.until = Infinity;
  });
  audio.addEventListener("error", () => (byId("locate").hidden = false));
  byId("locate").addEventListener("change", ({ target }) => {
    if (!target.files.length) return;
    audio.src = URL.createObjectURL(target.files[0]);
    chosenFiles.set(playing.section.dataset.audio, audio.src);
    byId("locate").hidden = true;
  });
}

byId("main").addEventListener("click", ({ target }) => {
  const element = target.closest(".w, .e:not(.off), .time");
  if (!element || !getSelection().isCollapsed) return;
  if (!element.matches(".time")) focusOn(element);
  play(element);
});

// Keys

function focusOn(element) {
  if (!element) return;
  if (!element.hasAttribute("tabindex")) element.tabIndex = -1;
  element.focus();
}

function step(elements, forwards) {
  const side = forwards ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const from = byId("main").contains(document.activeElement) ? document.activeElement : byId("main");
  const beyond = (element) => from.compareDocumentPosition(element) & side && !element.closest("[hidden]");
  if (rankOfWord.has(from) && elements === words) {
    const next = words[rankOfWord.get(from) + (forwards ? 1 : -1)];
    if (!next || beyond(next)) return focusOn(next);
  }
  focusOn(forwards ? elements.find(beyond) : elements.findLast(beyond));
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("[type=search]")) return;
  const isControl = target.matches("input, button, summary, audio, a, .table");
  if (key === "n" || key === "p") step(entities.filter((item) => item.matches(":not(.off, .part)")), key === "n");
  else if (target.matches(".time, .w, .e") && (key === "ArrowRight" || key === "ArrowLeft")) step(words, key === "ArrowRight");
  else if (key === "Enter" && target.matches(".w, .e")) play(target);
  else if (key === " " && audio && !isControl) {
    playing.until = Infinity;
    if (audio.paused) audio.play().catch(() => {});
    else audio.pause();
  } else return;
  event.preventDefault();
});

// The index and the filters

const index = new Map();
for (const entity of byId("index") ? entities.filter((item) => item.dataset.family) : []) {
  const key = `${entity.textContent}\n${entity.dataset.label}`;
  if (!index.has(key)) index.set(key, { mentions: [], visited: -1 });
  index.get(key).mentions.push(entity);
}
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const shown = (entry) => entry.mentions.filter((item) => !item.classList.contains("off"));
for (const key of [...index.keys()].sort(new Intl.Collator().compare)) {
  const entry = index.get(key);
  const [first] = entry.mentions;
  const button = document.createElement("button");
  entry.key = folded(key);
  entry.item = document.createElement("li");
  entry.note = document.createElement("small");
  button.style.setProperty("--hue", first.style.getPropertyValue("--hue"));
  button.append(first.textContent, entry.note);
  button.addEventListener("click", () => {
    const mentions = shown(entry);
    const mention = mentions[++entry.visited % mentions.length];
    mention.scrollIntoView({ block: "center" });
    focusOn(mention);
    play(mention);
  });
  entry.item.append(button);
  byId("index").append(entry.item);
}

const checked = (id) => new Set(all(`#${id} :checked`).map((box) => box.value));

function filter() {
  const families = byId("families") && checked("families");
  const [least, most] = [(byId("least")?.value ?? 0) / 100, (byId("most")?.value ?? 100) / 100];
  // Parents come first, so a component can follow its own.
  for (const entity of entities) {
    const { family, confidence } = entity.dataset;
    const off = family
      ? (families && !families.has(family)) || confidence < least || confidence > most
      : !byId("parts").checked || entity.parentElement.classList.contains("off");
    entity.classList.toggle("off", Boolean(off));
    if (family) entity.tabIndex = off ? -1 : 0;
  }
  for (const output of all("output")) output.value = `${byId(output.htmlFor.value).value}%`;
  let total = 0;
  const wanted = folded(byId("find")?.value ?? "");
  for (const entry of index.values()) {
    const count = entry.key.includes(wanted) ? shown(entry).length : 0;
    entry.item.hidden = !count;
    entry.note.textContent = entry.mentions[0].dataset.label + (count > 1 ? ` ×${count}` : "");
    total += count;
  }
  if (byId("shown")) byId("shown").textContent = `${total} shown`;
  if (!byId("kinds")) return;
  const kinds = checked("kinds");
  for (const passage of all("[data-kinds]")) passage.hidden = !passage.dataset.kinds.split(" ").some((kind) => kinds.has(kind));
  for (const section of all("section")) section.hidden = !section.querySelector(".passage:not([hidden])");
}

document.querySelector("aside").addEventListener("input", filter);
if (matchMedia("(max-width: 50rem)").matches) for (const panel of all("aside details")) panel.open = false;
filter();
