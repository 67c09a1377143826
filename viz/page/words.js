// How numbers, places, threads and steps are put, so that every panel puts them alike.

import { html } from "./dom.js";

/** @import { Step } from "./data.js" */

const numerals = new Intl.NumberFormat("en");

/** @param {number} n */
export function numeral(n) {
  return numerals.format(n);
}

/**
 * @param {number} n
 * @param {string} noun
 */
export function counted(n, noun) {
  return `${numeral(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/**
 * Shortens "path:line" to "file:line".
 * @param {string} site
 */
export function place(site) {
  return site.slice(site.lastIndexOf("/") + 1);
}

/**
 * The style that gives an element a thread's colour.
 * @param {number} thread
 */
export function hue(thread) {
  return thread < 0 ? "--hue: var(--bad)" : `--hue: var(--hue${thread % 8})`;
}

/**
 * @param {string[]} names
 * @param {number} thread
 */
export function threadTag(names, thread) {
  return html("span.thread", { style: hue(thread) }, names[thread] ?? "");
}

/** @param {Pick<Step, "op" | "object"> & {value?: string, significance?: string}} step */
export function action({ op, object, value, significance }) {
  return html(
    "span.action",
    {},
    significance && html("span.flag", {}, significance),
    significance && " ",
    html("b", {}, op),
    object && " ",
    object && html("span", {}, object),
    value && (op === "toss" ? " → " : " "),
    value && html("span.value", {}, value),
  );
}
