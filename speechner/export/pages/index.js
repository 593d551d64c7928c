"use strict";
// The review page's index of entities, and its filters.

const LETTERS = { œ: "oe", æ: "ae", ß: "ss", ø: "o", ł: "l", đ: "d", ı: "i" };

/** The words of a text, without case, accents, ligatures or punctuation. */
const foldedWords = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}\p{Cf}]/gu, "")
    .replace(/[œæßøłđı]/g, (letter) => LETTERS[letter])
    .split(/[^\p{L}\p{N}]+|ʼ/u)
    .filter(Boolean);

// Spellings that differ only in those ways share an entry.
const index = new Map();
for (const entity of entities.filter((item) => item.dataset.family)) {
  const text = foldedWords(entity.textContent).join("");
  const key = `${text || entity.textContent}\n${entity.dataset.label}`;
  if (!index.has(key)) index.set(key, { searched: new Set([text]), mentions: [] });
  index.get(key).mentions.push(entity);
  if (entity.dataset.value) index.get(key).searched.add(foldedWords(entity.dataset.value).join(""));
}

const shown = (entry) => entry.mentions.filter((item) => !item.classList.contains("off"));
const visited = { entry: null, mention: null };

function describe(entry) {
  const mentions = shown(entry);
  const rank = entry === visited.entry ? mentions.indexOf(visited.mention) + 1 : 0;
  const place = say("mention", { rank, count: mentions.length });
  const count = rank ? ` · ${place}` : mentions.length > 1 ? ` ×${mentions.length}` : "";
  entry.note.textContent = entry.mentions[0].dataset.name + count;
  entry.button.ariaCurrent = rank ? "true" : null;
  if (entry !== visited.entry) return;
  byId("steps").hidden = !rank || mentions.length < 2;
  byId("place").textContent = place;
}

/** Mark and play the next mention, or the one before. */
function visit(entry, forwards) {
  const [mentions, earlier] = [shown(entry), visited.entry];
  const rank = mentions.indexOf(visited.mention);
  visited.mention?.classList.remove("current");
  visited.entry = entry;
  visited.mention = mentions.at(forwards ? (rank + 1) % mentions.length : Math.max(rank, 0) - 1);
  visited.mention.classList.add("current");
  for (const changed of [earlier, entry]) if (changed) describe(changed);
  Follower.reveal(visited.mention);
  play(visited.mention);
}

const collator = new Intl.Collator(language, { numeric: true });
for (const entry of [...index.values()].sort((a, b) => collator.compare(a.mentions[0].textContent, b.mentions[0].textContent))) {
  const [first] = entry.mentions;
  [entry.item, entry.button, entry.note] = ["li", "button", "small"].map((name) => document.createElement(name));
  entry.button.className = `plays ${[...first.classList].find((name) => /^h\d+$/.test(name))}`;
  entry.button.append(first.textContent, entry.note);
  entry.button.addEventListener("click", ({ shiftKey, detail }) => {
    visit(entry, !shiftKey);
    // From the keyboard, which makes no clicks, the focus stays here so that Enter steps on.
    if (detail) visited.mention.focus({ preventScroll: true });
  });
  entry.item.append(entry.button);
  byId("index").append(entry.item);
}
byId("earlier").addEventListener("click", () => visit(visited.entry, false));
byId("later").addEventListener("click", () => visit(visited.entry, true));

filterWith(() => {
  const [families, speakers] = [checked("families"), checked("speakers")];
  const [least, most] = [byId("least").value / 100, byId("most").value / 100];
  showEntities((entity) => {
    const { family, confidence } = entity.dataset;
    const speaker = speakers && entity.closest(".passage").dataset.speaker;
    return families.has(family) && !(confidence < least || confidence > most) && (!speaker || speakers.has(speaker));
  });
  for (const output of all("output")) output.value = `${byId(output.htmlFor.value).value}%`;
  const wanted = foldedWords(byId("find").value);
  let total = 0;
  for (const entry of index.values()) {
    const found = [...entry.searched].some((text) => wanted.every((word) => text.includes(word)));
    const count = found ? shown(entry).length : 0;
    entry.item.hidden = !count;
    describe(entry);
    total += count;
  }
  byId("shown").textContent = say("shown", { count: total });
});
