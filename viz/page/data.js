// The data that viz/html_data.go writes into the page. In a row of numbers, a text is its index in `words`.

import { byId } from "./dom.js";

/**
 * @typedef {object} Run
 * @property {string} name
 * @property {string} verdict
 * @property {string} coverage
 * @property {string[]} assumptions
 * @property {string[]} notes
 * @property {string[]} [monitors]
 * @property {string[]} [outcomes]
 * @property {Finding[]} findings
 * @property {PackedTrace} [example]
 * @property {PackedTree} [tree]
 * @property {Record<string, Record<number, string> | undefined>} sources by path and line
 * @property {string[]} words
 */

/**
 * @typedef {object} Finding
 * @property {string} kind
 * @property {string} cause in one sentence
 * @property {string} [message] in full, if the cause lacks some of it
 * @property {string[]} [values] of a failed assertion, each as "name = text"
 * @property {string} place
 * @property {number} count
 * @property {number} [unshrunk]
 * @property {string} [replay]
 * @property {PackedTrace} [trace]
 * @property {Ending[]} [endings]
 * @property {{step: number, trace: PackedTrace}} [passing]
 */

/** @typedef {{label: string, thread: number, op: string, object: string, value: string, at: string}} Ending */
/** @typedef {{threads: string[], steps: number[][], stalled?: number, review?: PackedReview}} PackedTrace */
/** @typedef {{follows: number[][], positions: number[][], contents: number[][]}} PackedReview */
/** @typedef {{threads: string[], nodes: PackedNode[], whole: boolean}} PackedTree */
/** @typedef {{parent: number, steps: number[][], end: string, finding: number}} PackedNode */

/**
 * A step, or one of the endings that follow a finding's last step.
 * @typedef {object} Step
 * @property {number} thread -1 for an ending that is no one thread's
 * @property {string} op
 * @property {string} object
 * @property {string} value
 * @property {string} at
 * @property {string} callers one to a line
 * @property {boolean} aside
 * @property {string} significance its part in the finding, and the fault that it suffers
 * @property {number[]} after
 * @property {string} ending "blocked" or "fails", or "" for a step
 */

/** @returns {Run} */
export function readRun() {
  return JSON.parse(byId("data").textContent);
}

/**
 * @param {string[]} words
 * @param {number[]} row
 * @returns {Step}
 */
export function unpackStep(words, row) {
  return {
    thread: row[0],
    op: words[row[1]],
    object: words[row[2]],
    value: words[row[3]],
    at: words[row[4]],
    callers: words[row[5]],
    aside: row[6] === 1,
    significance: words[row[7]],
    after: row.slice(8),
    ending: "",
  };
}
