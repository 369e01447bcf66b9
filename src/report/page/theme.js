// Light or dark: the system's choice, until the reader makes another.

import { byId } from "./dom.js";
import { state, update } from "./state.js";

const themeValues = new Map();

/** A custom property of theme.css, for a canvas. */
export function themed(name) {
  if (!themeValues.has(name)) {
    themeValues.set(name, getComputedStyle(document.documentElement).getPropertyValue(`--${name}`));
  }
  return themeValues.get(name);
}

function setTheme(isDark) {
  const theme = isDark ? "dark" : "light";
  document.documentElement.dataset.theme = theme;
  byId("theme").textContent = isDark ? "Light theme" : "Dark theme";
  themeValues.clear();
  update({ theme });
}

export function startTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  system.addEventListener("change", () => setTheme(system.matches));
  byId("theme").addEventListener("click", () => setTheme(state.theme === "light"));
  setTheme(system.matches);
}
