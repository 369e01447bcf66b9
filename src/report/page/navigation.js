// Zooming, panning, pointing and clicking, which work alike on every plot over time.

import { TimeAxis } from "./canvas.js";
import { runEnd } from "./data.js";
import { byId } from "./dom.js";
import { grouped } from "./numbers.js";
import { fitted, state, update, watch } from "./state.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** A pointer that moves fewer pixels has clicked. */
export const DRAG_THRESHOLD = 4;

/** Keeps the time at `anchor`, a share of the width, in place. */
function zoom(factor, anchor = 0.5) {
  const [from, to] = state.range;
  const [start, end] = fitted(0, (to - from) / factor);
  const left = from + anchor * (to - from - (end - start));
  update({ range: fitted(left, left + end - start) });
}

/** By a share of the width. */
function pan(share) {
  const [from, to] = state.range;
  update({ range: fitted(from + share * (to - from), to + share * (to - from)) });
}

const fit = () => update({ range: [0, runEnd] });

const NAVIGATION_KEYS = {
  "+": () => zoom(2),
  "=": () => zoom(2),
  "-": () => zoom(0.5),
  w: () => zoom(2),
  s: () => zoom(0.5),
  a: () => pan(-0.2),
  d: () => pan(0.2),
  0: fit,
};

export function startNavigation() {
  byId("zoom-in").addEventListener("click", () => zoom(2));
  byId("zoom-out").addEventListener("click", () => zoom(0.5));
  byId("zoom-fit").addEventListener("click", fit);
  document.addEventListener("keydown", (event) => {
    if (
      event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLSelectElement
    ) return;
    NAVIGATION_KEYS[event.key]?.();
  });
  watch(["range"], () => {
    const [from, to] = state.range;
    byId("range").textContent = `cycles ${grouped(from)} to ${grouped(to)}`;
    byId("zoom-out").disabled = byId("zoom-fit").disabled = to - from >= runEnd;
    hideTooltip();
  });
}

/**
 * `find(time, y, slack)` says what lies at a point: nothing, or `{rows, choice}`, which are its
 * tooltip and what a click on it changes. A plain wheel is left to scroll the page.
 */
export function makeNavigable(stage, find) {
  const shareAt = (event) =>
    (event.clientX - stage.getBoundingClientRect().left) / stage.clientWidth;
  const findAt = (event) => {
    const axis = new TimeAxis(state.range, stage.clientWidth);
    const y = event.clientY - stage.getBoundingClientRect().top;
    return find(axis.time(shareAt(event) * axis.width), y, 2 * axis.cyclesPerPixel);
  };
  const isDragging = () => stage.classList.contains("dragging");
  let lastX = null;

  stage.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    lastX = event.clientX;
    stage.setPointerCapture(event.pointerId);
  });
  stage.addEventListener("pointermove", (event) => {
    if (lastX === null) {
      const found = findAt(event);
      stage.classList.toggle("pointing", Boolean(found));
      if (found) showTooltip(event, found.rows);
      else hideTooltip();
    } else if (isDragging() || Math.abs(event.clientX - lastX) >= DRAG_THRESHOLD) {
      stage.classList.add("dragging");
      pan((lastX - event.clientX) / stage.clientWidth);
      lastX = event.clientX;
    }
  });
  stage.addEventListener("pointerup", (event) => {
    if (lastX !== null && !isDragging()) {
      update({ line: null, picked: null, ...findAt(event)?.choice });
    }
  });
  stage.addEventListener("lostpointercapture", () => {
    lastX = null;
    stage.classList.remove("dragging");
  });
  stage.addEventListener("pointerleave", hideTooltip);
  stage.addEventListener("dblclick", (event) => zoom(3, shareAt(event)));

  const onWheel = (event) => {
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    if (event.ctrlKey || event.metaKey) {
      // A pinch comes as many small steps, and a wheel's notch as one large one.
      const step = Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY * pixels), 40);
      zoom(2 ** (-step / 60), shareAt(event));
    } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      pan(((event.deltaX || event.deltaY) * pixels) / stage.clientWidth);
    } else {
      return;
    }
    event.preventDefault();
  };
  stage.addEventListener("wheel", onWheel, { passive: false });
}
