// Which steps share a row, so that what repeats or does not matter takes little room.

import { countLeading } from "./history.js";
import { counted } from "./words.js";

/** @import { Step } from "./data.js" */
/** @import { Trace } from "./trace.js" */

/**
 * @typedef {object} Fold
 * @property {number} first
 * @property {number} last
 * @property {boolean} aside
 * @property {string} value what its steps' values are together
 * @property {string} note
 * @property {number[]} after what its steps waited for
 * @property {boolean} open
 */

/** One character between quotes, as Go escapes it. */
const oneCharacter = /^"(\\x\w\w|\\u\w{4}|\\.|[^\\])"$/u;

/**
 * @param {Step} a
 * @param {Step} b
 */
function belongTogether(a, b) {
  if (a.significance || b.significance) return false;
  if (a.aside || b.aside) return a.aside && b.aside;
  if (a.thread !== b.thread || a.op !== b.op || a.object !== b.object || a.at !== b.at) return false;
  return a.value === b.value || (oneCharacter.test(a.value) && oneCharacter.test(b.value));
}

/**
 * @param {Step[]} steps
 * @returns {Pick<Fold, "aside" | "value" | "note">}
 */
function summarise(steps) {
  const [{ aside, value }] = steps;
  if (aside) return { aside, value: "", note: `${counted(steps.length, "step")} that the finding does not depend on` };
  if (!oneCharacter.test(value)) return { aside, value, note: counted(steps.length, "time") };
  const joined = steps.map((step) => step.value.slice(1, -1)).join("");
  return { aside, value: `"${joined}"`, note: `in ${counted(steps.length, "step")}` };
}

/** The rows of a trace. A closed fold is one row, and stands for its last step. */
export class Folds {
  /** @type {Fold[]} */
  all = [];
  /** @type {number[]} the step of each row */
  rows = [];

  /**
   * @param {Trace} trace
   * @param {(number | undefined)[]} marked steps that must keep a row of their own
   */
  constructor({ steps, length }, marked) {
    for (let first = 0, end = 1; first < length; first = end++) {
      if (marked.includes(first)) continue;
      while (end < length && !marked.includes(end) && belongTogether(steps[first], steps[end])) end++;
      if (end - first >= (steps[first].aside ? 2 : 3)) {
        const folded = steps.slice(first, end);
        const after = [...new Set(folded.flatMap((step) => step.after))];
        this.all.push({ first, last: end - 1, open: false, after, ...summarise(folded) });
      }
    }
    this.size = steps.length;
    this.setOpen(this.all, false);
  }

  /**
   * @param {number} step
   * @returns {Fold | undefined}
   */
  around(step) {
    const fold = this.all[countLeading(this.all, (fold) => fold.last < step)];
    return fold?.first <= step ? fold : undefined;
  }

  /** @param {number} step */
  closedAround(step) {
    const fold = this.around(step);
    return fold?.open ? undefined : fold;
  }

  /** @param {number} step */
  rowOf(step) {
    return countLeading(this.rows, (other) => other < step);
  }

  /**
   * @param {Fold[]} folds
   * @param {boolean} open
   */
  setOpen(folds, open) {
    for (const fold of folds) fold.open = open;
    this.rows = [];
    for (let step = 0, next = 0; step < this.size; step++) {
      if (this.all[next]?.first === step) {
        const fold = this.all[next++];
        if (!fold.open) step = fold.last;
      }
      this.rows.push(step);
    }
  }
}
