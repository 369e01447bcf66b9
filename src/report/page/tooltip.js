// The one tooltip, which follows the pointer.

import { byId, element, setChildren } from "./dom.js";
import { clamp } from "./numbers.js";

export function hideTooltip() {
  byId("tooltip").hidden = true;
}

/** Each row is a text, an element, or a list of those. The first is the title. */
export const rowElements = (rows) => rows.filter(Boolean).map((row) => element("div", {}, row));

export function showTooltip({ clientX, clientY }, rows) {
  const tooltip = setChildren(byId("tooltip"), rowElements(rows));
  tooltip.hidden = false;
  const { offsetWidth, offsetHeight } = tooltip;
  const fitsBelow = clientY + offsetHeight + 24 < innerHeight;
  const left = clamp(clientX + 12, 8, document.documentElement.clientWidth - offsetWidth - 8);
  tooltip.style.left = `${left}px`;
  tooltip.style.top = `${Math.max(0, fitsBelow ? clientY + 18 : clientY - offsetHeight - 10)}px`;
}

/** Gives a node a tooltip, whose rows are made when it is needed. Returns the node. */
export function explained(node, makeRows) {
  node.addEventListener("pointermove", (event) => showTooltip(event, makeRows()));
  node.addEventListener("pointerleave", hideTooltip);
  return node;
}
