// What holds for the whole run: its counts, assumptions, notes and outcomes.

import { byId, fill, html } from "./dom.js";
import { counted } from "./words.js";

/** @import { Run } from "./data.js" */

/** @param {Run} run */
export function showSummary({ coverage, assumptions, notes, monitors, outcomes, tree }) {
  /** @type {(title: string, items: string[]) => HTMLElement[]} */
  const list = (title, items) =>
    items.length > 0 ? [html("h2", {}, title), fill(html("ul"), items.map(listItem))] : [];
  const parts = [
    ...list("Covered", coverage ? [coverage] : []),
    ...list("Assumes", assumptions),
    ...list("Monitors", monitors ?? []),
    ...list("Notes", notes),
    ...(outcomes ? [html("h2", {}, counted(outcomes.length, "outcome")), html("pre", {}, outcomes.join("\n"))] : []),
  ];
  fill(byId("run"), parts);
  byId("run").hidden = parts.length === 0;
  byId("space").hidden = !tree;
  byId("drawer").hidden = !tree && parts.length === 0;
}

/** @param {string} text */
function listItem(text) {
  return html("li", {}, text);
}
