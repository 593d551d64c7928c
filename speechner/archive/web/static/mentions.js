// Links to mentions: "#t=START,END" in seconds, or "#w=FIRST,STOP" in words where there are no times.
import { notify, say } from "./page.js";
import { showStatus } from "./saving.js";
import { chooseEntity, chooseWords, chosen } from "./selection.js";
import { entities, spanOf, words } from "./text.js";

/** The start and the end of some words, or null if they have no times. */
export function timesOf(span) {
  const timed = words.slice(...span).filter((word) => word.dataset.start);
  return timed.length ? [Number(timed[0].dataset.start), Number(timed.at(-1).dataset.end)] : null;
}

export async function copyLink() {
  const times = timesOf(chosen.span);
  const place = times ? `t=${times.map((time) => time.toFixed(2))}` : `w=${chosen.span}`;
  const link = `${location.origin}${location.pathname}#${place}`;
  history.replaceState(null, "", `#${place}`);
  try {
    await navigator.clipboard.writeText(link);
    showStatus("copied");
  } catch {
    // Browsers keep the clipboard from a page on another machine without HTTPS.
    notify(say("copy_this", { link }));
  }
}

function spanAt(start, end) {
  const spoken = words.filter(({ dataset }) => Number(dataset.end) > Number(dataset.start));
  const middle = ({ dataset }) => (Number(dataset.start) + Number(dataset.end)) / 2;
  const inside = spoken.filter((word) => start <= middle(word) && middle(word) <= end);
  const found = inside.length ? inside : [spoken.find(({ dataset }) => dataset.end > start) ?? words.at(-1)];
  return [Number(found[0].dataset.w), Number(found.at(-1).dataset.w) + 1];
}

/** Choose the mention that the address names, and give whether it names one. */
export function followLink() {
  const [, kind, from, to = from] = location.hash.match(/^#([tw])=(\d+(?:\.\d+)?)(?:,(\d+(?:\.\d+)?))?$/) ?? [];
  if (!kind || !words.length) return false;
  const span = kind === "t" ? spanAt(Number(from), Number(to)) : [from, to].map((index) => parseInt(index));
  const entity = entities().find((item) => `${spanOf(item)}` === `${span}`);
  if (entity) chooseEntity(entity);
  else chooseWords(span[0], span[1] - 1);
  return true;
}
