"use strict";
// The filters of the page of errors. They act on each error, and a passage goes only when it has none left.

const mute = (elements, isKept) => elements.forEach((element, rank) => element.classList.toggle("muted", !isKept(rank)));
const ranks = (faults, side) => new Set(faults.map((fault) => Number(fault.dataset[side])));
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

filterWith(() => {
  showEntities(() => true);
  const [kinds, systems, differ, label] = [checked("kinds"), checked("systems"), byId("differ")?.checked, byId("label").value];
  const isWanted = ({ dataset }) =>
    kinds.has(dataset.kind) && (!label || dataset.label === label) && !(differ && "shared" in dataset);
  const total = { faults: 0, cost: 0, words: 0 };
  for (const passage of all(".passage")) {
    const withWords = kinds.has("words") && !label && !(differ && "sameWords" in passage.dataset);
    const kept = [];
    let wordErrors = 0;
    for (const row of all(".system", passage)) {
      row.hidden = Boolean(systems) && !systems.has(row.dataset.system);
      if (row.hidden) continue;
      for (const fault of all("li", row)) fault.hidden = !isWanted(fault);
      const faults = all("li:not([hidden])", row);
      const found = ranks(faults, "found");
      mute(all(".e", row), (rank) => found.has(rank));
      kept.push(...faults);
      if (withWords) wordErrors += Number(row.dataset.wordErrors);
    }
    const missed = ranks(kept.filter((fault) => fault.dataset.kind === "missed"), "wanted");
    mute(all(".reference .e", passage), (rank) => missed.has(rank));
    mute(all(".wrong", passage), () => wordErrors > 0);
    passage.hidden = !kept.length && !wordErrors;
    total.faults += kept.length;
    total.cost += kept.reduce((sum, fault) => sum + Number(fault.dataset.cost), 0);
    total.words += wordErrors;
  }
  for (const section of all("section")) section.hidden = !section.querySelector(".passage:not([hidden])");
  const entityErrors = `${counted(total.faults, "entity error")} costing ${total.cost.toFixed(1)}`;
  byId("shown").textContent = `Shown: ${entityErrors}, and ${counted(total.words, "word error")}.`;
});
