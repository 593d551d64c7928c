"use strict";

/** Marks the word that a Player is at with the class "now", and keeps it in view. */
class Follower {
  static #frame = 0;
  #player;
  #words = [];
  #last = null;
  #marked = null;

  constructor(player) {
    this.#player = player;
    player.audio.addEventListener("tick", () => this.#update(false));
    player.audio.addEventListener("moved", () => this.#update(true));
  }

  /** Follow the words in these elements. Call it again whenever their content is replaced. */
  follow(...elements) {
    this.#words = elements
      .flatMap((element) => [...element.querySelectorAll(".w[data-start]")])
      .map((element) => ({ element, start: Number(element.dataset.start), end: Number(element.dataset.end) }))
      // Punctuation takes no time.
      .filter((word) => word.end > word.start)
      .sort((a, b) => a.start - b.start);
    this.#last = null;
  }

  #update(moved) {
    const { time, audio } = this.#player;
    if (audio.paused && !moved) return;
    const word = this.#wordAt(time);
    if (word?.element !== this.#marked) {
      this.#marked?.classList.remove("now");
      this.#marked = word?.element;
      this.#marked?.classList.add("now");
    }
    // A reader who has scrolled away from the sound is left there, until they move the player.
    const leavesView = () => word !== this.#last && this.#last && Follower.#inView(this.#last.element);
    if (word && (moved || leavesView())) Follower.reveal(word.element);
    this.#last = word;
  }

  /** The word that is said at `time` or, in a pause, the nearer one. */
  #wordAt(time) {
    let [low, high] = [0, this.#words.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#words[middle].start <= time) low = middle + 1;
      else high = middle;
    }
    const [before, after] = [this.#words[low - 1], this.#words[low]];
    return !before || (time > before.end && after?.start - time < time - before.end) ? after : before;
  }

  static #inView(element, margins = [0, 0]) {
    const { top, bottom } = element.getBoundingClientRect();
    return top >= margins[0] && bottom <= innerHeight - margins[1];
  }

  /** Scroll to an element, unless it is in view and clear of the page's scroll padding. */
  static reveal(element, tries = 3) {
    const style = getComputedStyle(document.documentElement);
    const margins = [style.scrollPaddingTop, style.scrollPaddingBottom].map((size) => parseFloat(size) || 0);
    if (!Follower.#inView(element, margins)) element.scrollIntoView({ block: "center" });
    // Passages get their real height only once they are near the screen, which moves the element again.
    cancelAnimationFrame(Follower.#frame);
    if (tries > 1) Follower.#frame = requestAnimationFrame(() => Follower.reveal(element, tries - 1));
  }
}
