// Asking for a text, a label or a name. Each promise gives null if the user gives up.
import { all, byId, element, say } from "./page.js";
import { textOf, words } from "./text.js";

/** A field in place of the words. Enter or a click elsewhere ends it, and Escape gives up. */
export function askForText(span) {
  const [hidden, value] = [words.slice(...span), textOf(span)];
  const field = element("input", { value, ariaLabel: say("edit"), maxLength: 2000, autocomplete: "off" });
  const fit = () => (field.style.width = `${Math.max(field.value.length + 2, 6)}ch`);
  hidden[0].before(field);
  for (const word of hidden) word.hidden = true;
  fit();
  field.focus();
  field.select();
  return new Promise((resolve) => {
    function end(answer) {
      field.onblur = null;
      field.remove();
      for (const word of hidden) word.hidden = false;
      resolve(answer === value ? null : answer);
    }
    field.oninput = fit;
    // A user who turns to another window, to look up a spelling, comes back to the field.
    field.onblur = () => document.hasFocus() && end(field.value);
    field.onkeydown = (event) => {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.stopPropagation();
      end(event.key === "Enter" ? field.value : null);
    };
  });
}

function opened(dialog, title, value) {
  dialog.querySelector("h2").textContent = title;
  dialog.querySelector("input").value = value;
  dialog.returnValue = "";
  dialog.showModal();
  dialog.querySelector("input").select();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue || null), { once: true }));
}

export async function askForName(title, name) {
  const dialog = byId("naming");
  return (await opened(dialog, title, name)) && (dialog.querySelector("input").value.trim() || null);
}

const labels = byId("labels");
const options = all("[role=option]", labels);
const finder = labels.querySelector("input");
const folded = (words) => words.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
let active = null;

function activate(option) {
  if (active) active.ariaSelected = null;
  active = option;
  finder.setAttribute("aria-activedescendant", option?.id ?? "");
  if (option) option.ariaSelected = "true";
  option?.scrollIntoView({ block: "nearest" });
}

function findLabels() {
  const wanted = folded(finder.value).trim();
  for (const option of options) option.hidden = !folded(option.textContent).includes(wanted);
  const shown = options.filter((option) => !option.hidden);
  activate(shown.find((option) => folded(option.textContent).startsWith(wanted)) ?? shown[0]);
}

export function askForLabel(span, current) {
  const answer = opened(labels, say("type_of", { text: textOf(span) }), "");
  findLabels();
  activate(options.find((option) => option.dataset.label === current) ?? active);
  return answer;
}

finder.addEventListener("input", findLabels);
finder.addEventListener("keydown", (event) => {
  const shown = options.filter((option) => !option.hidden);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) activate(shown.at((shown.indexOf(active) + step) % shown.length));
  else if (event.key === "Enter" && active) labels.close(active.dataset.label);
  else if (event.key === "Escape") labels.close();
  else return;
  event.preventDefault();
});
for (const option of options) option.addEventListener("click", () => labels.close(option.dataset.label));
for (const button of all("dialog [data-close]")) button.addEventListener("click", () => button.closest("dialog").close());
