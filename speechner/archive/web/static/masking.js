// Choosing what to mask, hearing the masked copy, and downloading it.
import { all, byId, element, notify, say } from "./page.js";
import { explain, post } from "./requests.js";
import { chooseNothing } from "./selection.js";
import { player } from "./sound.js";
import { reload, revision, route, text, words } from "./text.js";

const [panel, form] = [byId("masking-panel"), byId("masking")];
// The types outlast a correction, which replaces their boxes.
const types = new Set(["pers"]);
const kept = new Set();
// An answer counts only if no choice has changed since it was asked for.
let latest = 0;

// The usual warnings, which are written for the command, and the page's own words for each.
const WARNINGS = {
  nothing_masked: /^nothing is masked/,
  personal_left: /^personal data is left unmasked/,
  uncovered: /^the result does not cover .* from (?<times>.*)/,
  label_left: /^the label (?<label>\S+) is not masked/,
  partly_kept: /^--keep leaves a part of .(?<text>.*). unmasked/,
  kept_and_masked: /^.(?<text>.*). is in both --keep and --also/,
};

const choices = () => ({
  revision: revision(),
  types: all("[name=types]:checked", form).map((box) => box.value),
  keep: [...kept],
  also: form.elements.also.value.split(/[,;]/).filter((name) => name.trim()),
  pseudonyms: form.elements.pseudonyms.checked,
  margin: form.elements.margin.checkValidity() ? Number(form.elements.margin.value) : 100,
  mask: form.elements.mask.value,
  format: form.elements.format.value,
});

function markWords(masks) {
  for (const word of all(".masked", text)) word.classList.remove("masked");
  for (const { span } of masks) for (const word of words.slice(...span)) word.classList.add("masked");
}

function listNames(masks) {
  const list = byId("mask-names").querySelector("div");
  const focused = list.contains(document.activeElement) && document.activeElement.value;
  const names = [...new Set([...masks.map((mask) => mask.text), ...kept])].sort(new Intl.Collator().compare);
  const box = (name) => element("input", { type: "checkbox", value: name, checked: !kept.has(name) });
  list.replaceChildren(...names.map((name) => element("label", {}, box(name), ` ${name}`)));
  all("input", list).find((input) => input.value === focused)?.focus();
  byId("mask-names").hidden = !names.length;
}

function reworded(warning, masks) {
  const doubted = masks.find((mask) => mask.warning === warning);
  if (doubted) return say("doubt", doubted);
  const [key, pattern] = Object.entries(WARNINGS).find(([, own]) => own.test(warning)) ?? [];
  return key ? say(key, warning.match(pattern).groups) : warning;
}

function showPlan({ masks, warnings }) {
  markWords(panel.open ? masks : []);
  listNames(masks);
  const rows = warnings.map((warning) => element("li", { title: warning }, reworded(warning, masks)));
  byId("mask-warnings").replaceChildren(...rows);
  byId("mask-warnings").hidden = !rows.length;
}

/** Offer a copy and play it, or with none go back to the recording itself. */
function showCopy(copy) {
  if (!copy && byId("masked").hidden) return;
  byId("masked").hidden = byId("hearing-copy").hidden = !copy;
  byId("make-copy").hidden = Boolean(copy);
  player.open(copy?.preview ?? text.dataset.audio);
  if (!copy) return;
  byId("masked-audio").href = copy.audio;
  byId("masked-text").href = copy.transcript;
  byId("masked-play").focus();
}

/** The server's answer for the choices, or null if it failed or they have changed meanwhile. */
async function ask(name) {
  const own = ++latest;
  try {
    const answer = await post(route(name), choices());
    if (own === latest) showPlan(answer);
    return own === latest ? answer : null;
  } catch (error) {
    if (error.code === "conflict" && (await reload())) chooseNothing();
    notify(error.code === "conflict" ? say("changed_elsewhere") : explain(error));
    return null;
  }
}

/** A copy that was made for other choices, or before a correction, must not be shared by mistake. */
function planAgain() {
  latest += 1;
  showCopy(null);
  if (panel.open) ask("masking-plan");
  else markWords([]);
}

export function offerMasking() {
  panel.addEventListener("toggle", planAgain);
  text.addEventListener("replaced", () => {
    for (const box of all("[name=types]", form)) box.checked = types.has(box.value);
    planAgain();
  });
  form.addEventListener("input", ({ target: { name, value, checked } }) => {
    if (name === "types") types[checked ? "add" : "delete"](value);
    if (!name) kept[checked ? "delete" : "add"](value);
    planAgain();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const button = Object.assign(byId("make-copy"), { disabled: true, textContent: say("making_copy") });
    showCopy(await ask("masking"));
    Object.assign(button, { disabled: false, textContent: say("make_copy") });
  });
  byId("masked-play").addEventListener("click", () => player.play(0));
}
