// Paints the timeline's lanes: stalls, then work, the critical path, the arrows and the marks.

import {
  AXIS_HEIGHT,
  DIMMED,
  paintBins,
  paintCut,
  paintGrid,
  paintLabel,
  paintMarks,
  paintSpans,
  paintTickLabels,
} from "./canvas.js";
import { criticalPath } from "./data.js";
import { byId } from "./dom.js";
import { state } from "./state.js";
import { themed } from "./theme.js";

/** Lines between lanes turn into a wall if each has fewer pixels of the width than this. */
const PIXELS_PER_LINK = 9;

/** The part of a lane that its slices take. The critical path runs below them. */
const bandOf = ({ top, height }) => ({ top: top + 3, height: height - 9 });
const middleOf = (lane) => bandOf(lane).top + bandOf(lane).height / 2;
const isChosenWait = (wait) => wait.line === state.line || wait.sender.line === state.line;

function hatching(context, colour) {
  const tile = Object.assign(document.createElement("canvas"), { width: 5, height: 5 });
  const pen = tile.getContext("2d");
  pen.fillStyle = colour;
  for (let step = 0; step < 5; ++step) pen.fillRect(step, 4 - step, 1, 1);
  return context.createPattern(tile, "repeat");
}

function paintStalls(context, axis, lanes) {
  const [plain, chosen] = ["faint", "accent"].map((name) => hatching(context, themed(name)));
  for (const [{ waits }, lane] of lanes) {
    const band = bandOf(lane);
    const stalls = (_, index) => waits.end(index) > waits.start(index);
    context.fillStyle = plain;
    paintSpans(context, axis, waits, {
      ...band,
      opacity: state.line ? DIMMED : 0.75,
      accepts: stalls,
    });
    if (!state.line) continue;
    context.fillStyle = chosen;
    const accepts = (wait, index) => stalls(wait, index) && isChosenWait(wait);
    paintSpans(context, axis, waits, { ...band, accepts });
  }
}

function paintWork(context, axis, track, lane) {
  const { slices } = track;
  const band = { ...bandOf(lane), gap: 1 };
  const isChosen = (statement) => statement.line === state.line;
  // A barrier's stall lies within a slice, and must not shine through it.
  context.fillStyle = themed("card");
  paintSpans(context, axis, slices, bandOf(lane));
  context.fillStyle = themed(`pipe-${track.pipe}`);
  paintBins(context, axis, track, band.top, band.height);
  paintSpans(context, axis, slices, { ...band, opacity: state.line ? DIMMED : 1 });
  if (state.line) paintSpans(context, axis, slices, { ...band, accepts: isChosen });

  if (band.height < 12) return;
  slices.within(axis.from, axis.to, (index) => {
    if (slices.end(index) - slices.start(index) < 20 * axis.cyclesPerPixel) return;
    const statement = slices.what(index);
    const [left, width] = axis.box(slices.start(index), slices.end(index));
    context.fillStyle = themed(!state.line || isChosen(statement) ? "on-pipe" : "muted");
    paintLabel(context, statement.name, left, width, middleOf(lane) + 0.5);
  });
}

function paintCriticalPath(context, axis, lanes) {
  const levelOf = ({ top, height }) => top + height - 5;
  const visited = new Set();
  const steps = [];
  criticalPath.within(axis.from, axis.to, (index) => {
    const [before, track] = [criticalPath.what(Math.max(index - 1, 0)), criticalPath.what(index)];
    visited.add(track);
    if (before !== track && lanes.has(before) && lanes.has(track)) steps.push(index);
  });
  context.fillStyle = themed("ink");
  for (const [track, lane] of lanes) {
    if (!visited.has(track)) continue;
    const accepts = (other) => other === track;
    paintSpans(context, axis, criticalPath, { top: levelOf(lane), height: 2, accepts });
  }
  if (steps.length * PIXELS_PER_LINK > axis.width) return;
  for (const index of steps) {
    const [from, to] = [index - 1, index].map((at) => levelOf(lanes.get(criticalPath.what(at))));
    const x = Math.round(axis.x(criticalPath.start(index)));
    context.fillRect(x - 1, Math.min(from, to), 1, Math.abs(to - from) + 2);
  }
}

/** From the edge of the set's lane to that of the wait's. One from a hidden core is a stub. */
function arrowOf(axis, lanes, track, index) {
  const [lane, source] = [lanes.get(track), lanes.get(track.waits.what(index).from)];
  const [end, band] = [track.waits.end(index), bandOf(lane)];
  const toX = axis.x(end);
  if (!source) return { fromX: toX - 10, fromY: band.top - 10, toX, toY: band.top };
  const toY = source.top < lane.top ? band.top : band.top + band.height;
  return { fromX: axis.x(end - track.leads[index]), fromY: middleOf(source), toX, toY };
}

function paintArrow(context, { fromX, fromY, toX, toY }) {
  const direction = Math.sign(toY - fromY);
  const turnY = toY - direction * 5;
  const bend = (turnY - fromY) * 0.7;
  context.beginPath();
  context.moveTo(fromX, fromY);
  context.bezierCurveTo(fromX, fromY + bend, toX, turnY - bend, toX, turnY);
  context.stroke();
  context.beginPath();
  context.arc(fromX, fromY, 1.75, 0, 2 * Math.PI);
  context.moveTo(toX, toY);
  context.lineTo(toX - 3, turnY);
  context.lineTo(toX + 3, turnY);
  context.fill();
}

/** Where there are too many, only those that ended a stall or that the chosen line has, or none. */
function paintArrows(context, axis, lanes) {
  const all = [];
  for (const [track] of lanes) {
    const { waits, leads } = track;
    waits.within(axis.from, Infinity, (index) => {
      const wait = waits.what(index);
      if (wait.from === track || waits.end(index) - leads[index] > axis.to) return;
      const stands = state.line ? isChosenWait(wait) : waits.end(index) > waits.start(index);
      all.push({ track, index, stands });
    });
  }
  const room = (axis.width / PIXELS_PER_LINK) * Math.max(1, lanes.size / 8);
  const shown = [all, all.filter((arrow) => arrow.stands)].find((list) => list.length <= room) ??
    [];
  context.strokeStyle = context.fillStyle = themed(state.line ? "accent" : "muted");
  context.lineWidth = 1;
  for (const { track, index, stands } of shown) {
    context.globalAlpha = stands ? 1 : DIMMED;
    paintArrow(context, arrowOf(axis, lanes, track, index));
  }
  context.globalAlpha = 1;
  return shown.length === all.length;
}

function paintPicked(context, axis, lanes) {
  const { track, index } = state.picked;
  if (!lanes.has(track)) return;
  const { top, height } = bandOf(lanes.get(track));
  const [left, width] = axis.box(track.slices.start(index), track.slices.end(index), 3);
  context.strokeStyle = themed("accent");
  context.lineWidth = 2;
  context.strokeRect(left, top, width - 1, height);
}

/** The waits of a deadlock never end. */
function markBoxes(axis, lanes) {
  const sides = state.finding?.marked.filter(({ mark }) => lanes.has(mark.track)) ?? [];
  return sides.map(({ letter, mark }) => {
    const end = state.finding.kind === "deadlock" ? Infinity : mark.end;
    const [left, width] = axis.box(mark.start, end, 2);
    return { letter, left, width, ...bandOf(lanes.get(mark.track)) };
  });
}

/** `lanes` maps each track on the timeline to its `{top, height}` on the canvas. */
export function paintLanes(context, axis, height, lanes) {
  const inSight = new Map(
    [...lanes].filter(([, lane]) => lane.top + lane.height > AXIS_HEIGHT && lane.top < height),
  );
  context.fillStyle = themed("inset");
  for (const lane of inSight.values()) {
    context.fillRect(0, bandOf(lane).top, axis.width, bandOf(lane).height);
  }
  paintGrid(context, axis, AXIS_HEIGHT, height);
  paintStalls(context, axis, inSight);
  for (const [track, lane] of inSight) paintWork(context, axis, track, lane);
  if (state.showsPath) paintCriticalPath(context, axis, inSight);
  const lacksArrows = state.showsArrows && !paintArrows(context, axis, inSight);
  byId("arrow-note").textContent = lacksArrows ? "(zoom in to see all)" : "";
  if (state.picked) paintPicked(context, axis, inSight);
  paintCut(context, axis, AXIS_HEIGHT, height);
  paintMarks(context, byId("lane-stage"), markBoxes(axis, inSight));
  paintTickLabels(context, axis);
}
