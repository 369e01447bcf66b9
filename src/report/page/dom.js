// Builds elements. Nothing on the page is ever parsed as HTML, so names and sources stay text.

/** @returns {any} Whichever kind of element that is. */
export const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

/** A function among the attributes listens to that event. Empty children are left out. */
export function element(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svgElement(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function setChildren(node, ...children) {
  node.replaceChildren();
  return fill(node, {}, children);
}

/** Makes an element visible, and returns it. */
export function unhide(id) {
  const node = byId(id);
  node.hidden = false;
  return node;
}

/** The square in a pipe's colour. */
export const swatch = (pipe) =>
  element("i", { class: "swatch", style: `background: var(--pipe-${pipe})` });
