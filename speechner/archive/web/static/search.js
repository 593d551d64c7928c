// The page of hits. Each plays a clip of its own, so that a long recording starts at once.
import { all, byId } from "./page.js";
import { audio, follower, player } from "./sound.js";

let playing = null;

function play(hit) {
  if (hit !== playing || audio.error) {
    playing?.classList.remove("playing");
    playing = hit;
    player.open(hit.dataset.audio, Number(hit.dataset.origin));
    follower.follow(hit);
    byId("playing").textContent = hit.querySelector("a").textContent;
    audio.closest(".dock").hidden = false;
  }
  player.play(player.origin);
}

byId("hits").addEventListener("click", ({ target }) => {
  const hit = target.closest("[data-audio]");
  if (!hit || !target.closest(".play, .w, .e") || !getSelection().isCollapsed) return;
  if (target.closest(".play") && hit === playing && !audio.paused) audio.pause();
  else play(hit);
});
for (const name of ["play", "pause", "emptied"]) {
  audio.addEventListener(name, () => playing?.classList.toggle("playing", !audio.paused));
}

// In a hit, Tab stops at the button and the link only.
for (const entity of all("#hits .e")) entity.removeAttribute("tabindex");
byId("filters").addEventListener("change", () => byId("search").requestSubmit());
