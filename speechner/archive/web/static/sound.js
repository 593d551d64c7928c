// The page's player, and the marking of the word that it is at. Both are null for a text without sound.
import { notify, say } from "./page.js";

export const audio = document.querySelector("audio");
export const player = audio && new Player(audio);
export const follower = audio && new Follower(player);

audio?.addEventListener("error", () => notify(say("error_no-audio")));
for (const name of ["keydown", "keyup"]) {
  document.addEventListener(name, (event) => {
    if (!audio?.src || !Player.isToggle(event)) return;
    // Firefox presses a button when the key comes up.
    event.preventDefault();
    if (name === "keydown") player.toggle();
  });
}
