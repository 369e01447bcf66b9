// The strip above the timeline: the whole run on all cores, with a frame round what is in view.

import { paintBins, paintCut, paintSpans, Surface, TimeAxis } from "./canvas.js";
import { cores, runEnd, slots } from "./data.js";
import { byId, setChildren } from "./dom.js";
import { DRAG_THRESHOLD } from "./navigation.js";
import { clamp, greatest } from "./numbers.js";
import { fitted, state, update, watch } from "./state.js";
import { themed } from "./theme.js";
import { explained, rowElements } from "./tooltip.js";
import { strong } from "./words.js";

function paintOverview(context, width, height) {
  const axis = new TimeAxis([0, runEnd], width);
  const coreHeight = height / cores.length;
  cores.forEach((core, index) => {
    const working = core.tracks.filter((track) => track.slices.length + track.bins.length > 0);
    const hasRoom = coreHeight >= 3 * working.length;
    const tracks = hasRoom ? working : [greatest(working, (track) => track.busy)];
    const pitch = coreHeight / tracks.length;
    tracks.forEach((track, row) => {
      const band = {
        top: index * coreHeight + row * pitch,
        height: pitch >= 3 ? pitch - 1 : pitch,
      };
      context.fillStyle = themed(`pipe-${track.pipe}`);
      paintSpans(context, axis, track.slices, band);
      paintBins(context, axis, track, band.top, band.height);
    });
  });
  paintCut(context, axis, 0, height);
}

function placeWindow() {
  const [from, to] = state.range;
  const [first, last] = [state.slots[0].number, state.slots.at(-1).number];
  const share = (part, whole) => `${(100 * part) / whole}%`;
  const frame = byId("overview-window");
  frame.hidden = to - from >= runEnd && state.slots.length === slots.length;
  Object.assign(frame.style, {
    left: share(from, runEnd),
    width: share(to - from, runEnd),
    top: share(first, slots.length),
    height: share(last + 1 - first, slots.length),
  });
}

/** A drag chooses a range, and a click moves the view to that time and core. */
function followPointer(stage) {
  const pointAt = ({ clientX, clientY }) => {
    const { left, top, width, height } = stage.getBoundingClientRect();
    const row = clamp(Math.floor(((clientY - top) / height) * slots.length), 0, slots.length - 1);
    return { x: clientX, time: clamp((clientX - left) / width, 0, 1) * runEnd, slot: slots[row] };
  };
  let press = null;
  stage.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    press = pointAt(event);
    stage.setPointerCapture(event.pointerId);
  });
  stage.addEventListener("pointermove", (event) => {
    const { x, time } = pointAt(event);
    if (!press || (!press.isDrag && Math.abs(x - press.x) < DRAG_THRESHOLD)) return;
    press.isDrag = true;
    update({ range: fitted(Math.min(time, press.time), Math.max(time, press.time)) });
  });
  stage.addEventListener("pointerup", () => {
    if (!press || press.isDrag) return;
    const half = (state.range[1] - state.range[0]) / 2;
    update({ range: fitted(press.time - half, press.time + half), slots: [press.slot] });
  });
  stage.addEventListener("lostpointercapture", () => {
    press = null;
  });
}

export function startOverview() {
  const stage = byId("overview");
  stage.style.height = `${
    cores.length * Math.max(1, Math.round(clamp(64 / cores.length, 1, 22)))
  }px`;
  setChildren(
    byId("overview-label"),
    rowElements(["whole run", cores.length > 1 && `${cores.length} cores`]),
  );
  explained(byId("overview-label"), () => [
    strong("The whole run, one row for each core"),
    "A thin row shows only its core's busiest pipe.",
    "Drag over a time to zoom to it. Click a row to see that core.",
  ]);
  const surface = new Surface(stage, paintOverview);
  followPointer(stage);
  watch(["theme"], () => surface.invalidate());
  watch(["range", "slots"], placeWindow);
}
