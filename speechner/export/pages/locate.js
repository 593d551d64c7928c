"use strict";
// Asks for a linked file that cannot be played, and checks the one that is chosen.

/** The same as `_fingerprint` in sources.py: the size, and the Adler-32 of 64 pieces. */
async function fingerprintOf(file) {
  const starts = Array.from({ length: 64 }, (_, rank) => Math.floor((file.size * rank) / 64));
  const pieces = new Blob(starts.map((start) => file.slice(start, start + 1024)));
  let [low, high] = [1, 0];
  for (const byte of new Uint8Array(await pieces.arrayBuffer())) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return `${file.size}-${high * 65536 + low}`;
}

function askForFile(key, chosen) {
  const name = playing.section.dataset.file;
  byId("locate").hidden = false;
  byId("prompt").textContent = say(name ? key : "unplayable", { name, chosen });
  Object.assign(byId("chosen"), { hidden: !name, value: "" });
}

audio?.addEventListener("error", () => askForFile("locate"));
byId("chosen")?.addEventListener("change", async ({ target }) => {
  const [file] = target.files;
  const { section, element } = playing;
  const { audio: address, file: name, fingerprint } = section.dataset;
  if (!file) return;
  // A file that could not be read when the page was made is known only by its name.
  const right = fingerprint ? (await fingerprintOf(file)) === fingerprint : file.name.normalize() === name.normalize();
  if (!right) return askForFile("wrong_file", file.name);
  addresses.set(address, URL.createObjectURL(file));
  open(section, element);
});
