// Finds the steps whose thread, mark, operation, object, value, place or callers have every word of a query.

import { byId } from "./dom.js";
import { countLeading } from "./history.js";
import { numeral, place } from "./words.js";

/** @import { Cursor } from "./cursor.js" */
/** @import { Subject } from "./subjects.js" */

/**
 * The text in which each step is looked for. A folded run is found as a whole, at its last step,
 * so that a word is found even if it was read one byte at a time.
 * @param {Subject} subject
 */
function searchTexts({ trace, folds }) {
  return trace.steps.map((step, i) => {
    const fold = folds.around(i);
    const run = fold?.aside ? undefined : fold;
    if (run && run.last !== i) return "";
    const thread = trace.threads[step.thread] ?? "";
    const parts = [thread, step.significance, step.op, step.object, (run ?? step).value, place(step.at), step.callers];
    return parts.join(" ").toLowerCase();
  });
}

/** Fires "change" when the hits have changed. */
export class Search extends EventTarget {
  input = /** @type {HTMLInputElement} */ (byId("search"));
  /** @type {number[]} */
  #hits = [];
  /** @type {WeakMap<Subject, string[]>} */
  #texts = new WeakMap();

  /** @param {Cursor} cursor */
  constructor(cursor) {
    super();
    this.cursor = cursor;
    cursor.addEventListener("open", () => this.#find());
    cursor.addEventListener("move", () => this.#tell());
    this.input.addEventListener("input", () => {
      this.#find();
      if (!this.has(cursor.step)) this.next(1);
      this.#tell();
      this.dispatchEvent(new Event("change"));
    });
    this.input.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.clear();
      if (event.key === "Escape" || event.key === "Enter") byId("lanes").focus();
    });
  }

  focus() {
    this.input.focus();
    this.input.select();
  }

  clear() {
    this.input.value = "";
    this.input.dispatchEvent(new Event("input"));
  }

  /** @param {number} step */
  has(step) {
    return this.#hits[this.#before(step)] === step;
  }

  /**
   * Selects the next or the previous hit, going round at the ends.
   * @param {1 | -1} direction
   */
  next(direction) {
    const { step } = this.cursor;
    const hit = this.#hits.at((direction > 0 ? this.#before(step + 1) : this.#before(step) - 1) % this.#hits.length);
    if (hit !== undefined) this.cursor.select(hit);
  }

  /** @param {number} step */
  #before(step) {
    return countLeading(this.#hits, (hit) => hit < step);
  }

  #find() {
    const { subject } = this.cursor;
    const query = this.input.value.trim().toLowerCase();
    this.#hits = [];
    if (/^#\d[\d,]*$/.test(query)) {
      const step = Number(query.replace(/\D/g, "")) - 1;
      if (step >= 0 && step < subject.trace.length) this.#hits.push(step);
    } else if (query) {
      const texts = this.#texts.get(subject) ?? searchTexts(subject);
      this.#texts.set(subject, texts);
      const terms = query.split(/\s+/);
      texts.forEach((text, i) => {
        if (terms.every((term) => text.includes(term))) this.#hits.push(i);
      });
    }
  }

  #tell() {
    const { step } = this.cursor;
    const total = numeral(this.#hits.length);
    const text = this.has(step) ? `${numeral(this.#before(step) + 1)} of ${total}` : `${total} found`;
    byId("hits").textContent = this.input.value.trim() && text;
  }
}
