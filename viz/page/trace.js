// A trace, unpacked: its steps and endings, which threads have lanes, and what caused what.

import { unpackStep } from "./data.js";
import { StateLog } from "./history.js";

/** @import { Ending, PackedTrace, Step } from "./data.js" */

export class Trace {
  /**
   * @param {string[]} words
   * @param {PackedTrace} packed
   * @param {Ending[]} endings
   */
  constructor(words, packed, endings) {
    this.threads = packed.threads;
    /** The number of steps, without the endings. */
    this.length = packed.steps.length;
    /** The first step from which a livelock makes no progress. */
    this.stall = packed.stalled ? this.length - packed.stalled : undefined;
    this.log = packed.review && new StateLog(words, packed.review);
    this.follows = packed.review?.follows ?? [];
    /** @type {Step[]} the steps, then the endings */
    this.steps = packed.steps.map((row) => unpackStep(words, row));
    for (const { label, ...ending } of endings) {
      this.steps.push({ ...ending, callers: "", aside: false, significance: "", after: [], ending: label });
    }

    /** For each step, the one before it in its thread, or -1. */
    this.previous = new Int32Array(this.steps.length);
    const latest = new Map();
    this.steps.forEach((step, i) => {
      this.previous[i] = latest.get(step.thread) ?? -1;
      latest.set(step.thread, i);
    });
    // A path through the tree lists every thread of the search, even one that it never creates.
    this.lanes = [...this.threads.keys()].filter((thread) => latest.has(thread) || this.log?.byThread.has(thread));
  }

  /**
   * The number of steps taken once this step has been.
   * @param {number} i
   */
  time(i) {
    return Math.min(i + 1, this.length);
  }

  /**
   * The direct causes of a step, latest first.
   * @param {number} i
   */
  causes(i) {
    const causes = new Set();
    if (i < this.length) this.#eachCause(i, (cause) => causes.add(cause));
    return [...causes].sort((a, b) => b - a);
  }

  /**
   * @param {number} i
   * @param {(cause: number) => void} visit
   */
  #eachCause(i, visit) {
    if (this.previous[i] >= 0) visit(this.previous[i]);
    for (const cause of this.steps[i].after) if (cause >= 0 && cause < i) visit(cause);
    for (const distance of this.follows[i] ?? []) visit(i - distance);
  }

  /**
   * Marks with 1 a step and all that it depends on. Causes lie before their effects, so one pass back is enough.
   * @param {number} i
   */
  past(i) {
    const marks = new Uint8Array(this.steps.length);
    const mark = (/** @type {number} */ step) => {
      marks[step] = 1;
    };
    mark(i);
    if (this.steps[i]?.ending === "fails" && this.stall === undefined) {
      mark(this.length - 1);
      mark(this.previous[i]);
    } else if (i >= this.length) {
      // A deadlock or a livelock is the work of all its threads together.
      this.steps.forEach((step, j) => {
        if (!step.aside) mark(j);
      });
    }
    for (let j = this.time(i) - 1; j >= 0; j--) if (marks[j]) this.#eachCause(j, mark);
    return marks;
  }
}
