// What every page of the app uses: its elements, its words, its notice, and its parts that change.

export const byId = (id) => document.getElementById(id);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];

/** A new element. Children that are strings stay text. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const words = JSON.parse(byId("words").textContent);
export const canSay = (key) => key in words;

/** As `Wording` does on the server. */
export function say(key, values = {}) {
  const forms = words[key].split("|");
  return forms[Math.min(values.count ?? 0, forms.length - 1)].replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/** Show a message until it is closed or replaced. Without one, close it. */
export function notify(...sentences) {
  byId("notice").querySelector("p").textContent = sentences.join(" ");
  byId("notice").hidden = !sentences.length;
}
byId("notice").querySelector("button").addEventListener("click", () => notify());

/** Give each element that has `data-live` the content and the data that it has in `html`. */
export function update(html) {
  const fresh = new DOMParser().parseFromString(html, "text/html");
  for (const part of all("[data-live]")) {
    const source = fresh.getElementById(part.id);
    for (const name of Object.keys(part.dataset)) if (!(name in source.dataset)) delete part.dataset[name];
    Object.assign(part.dataset, source.dataset);
    part.replaceChildren(...source.childNodes);
  }
}
