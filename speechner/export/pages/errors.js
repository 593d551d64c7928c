"use strict";
filterWith(() => {
  showEntities(() => true);
  const kinds = checked("kinds");
  for (const passage of all("[data-kinds]")) passage.hidden = !passage.dataset.kinds.split(" ").some((kind) => kinds.has(kind));
  for (const section of all("section")) section.hidden = !section.querySelector(".passage:not([hidden])");
});
