"use strict";

/** Plays stretches of a recording in an audio element. Times are seconds from the start of the recording. */
class Player {
  // Recognisers clip the edges of words.
  static MARGIN = 0.05;
  #stretch = null;
  #frame = 0;

  constructor(audio) {
    this.audio = audio;
    this.origin = 0;
    const tick = () => {
      this.#stopAtEnd();
      audio.dispatchEvent(new Event("tick"));
      cancelAnimationFrame(this.#frame);
      if (!audio.paused) this.#frame = requestAnimationFrame(tick);
    };
    // A tab in the background gets no frames, but it does get time updates.
    for (const name of ["play", "pause", "timeupdate"]) audio.addEventListener(name, tick);
    audio.addEventListener("seeking", () => {
      if (this.#stretch && Math.abs(this.time - this.#stretch.from) < 0.1) return;
      this.#stretch = null;
      audio.dispatchEvent(new Event("moved"));
    });
  }

  /** Take the sound at `address`, which starts at the time `origin` of the recording. */
  open(address, origin = 0) {
    this.origin = origin;
    this.#stretch = null;
    this.audio.src = address;
  }

  get time() {
    return this.audio.currentTime + this.origin;
  }

  /** Play from `start`, and pause at `end`. */
  play(start, end = Infinity) {
    const from = Math.max(this.origin, start - Player.MARGIN);
    this.#stretch = { from, until: end + Player.MARGIN };
    this.audio.currentTime = from - this.origin;
    this.audio.play().catch(() => {});
  }

  /** Play a word or an entity, or play from a time button. */
  playElement(element) {
    const timed = element.matches("[data-start]") ? [element] : [...element.querySelectorAll("[data-start]")];
    if (timed.length) this.play(Number(timed[0].dataset.start), Number(timed.at(-1).dataset.end ?? Infinity));
  }

  /** Pause, or play on past the end of the last stretch. */
  toggle() {
    this.#stretch = null;
    if (this.audio.paused) this.audio.play().catch(() => {});
    else this.audio.pause();
  }

  #stopAtEnd() {
    if (this.audio.paused || !this.#stretch || this.time < this.#stretch.until) return;
    this.#stretch = null;
    this.audio.pause();
  }

  /** What a click on `target` plays: the innermost entity that is shown there, or else the word or the time. */
  static clicked(target) {
    return target.closest(".e:not(.off, .part)") ?? target.closest(".e:not(.off)") ?? target.closest(".w, .time");
  }

  /** Whether a key press should toggle the player. On a time button, Space would otherwise start it again. */
  static isToggle({ key, target }) {
    const controls = "input, textarea, select, button:not(.time, .plays), summary, audio, [contenteditable]";
    return key === " " && !target.closest(controls);
  }
}
