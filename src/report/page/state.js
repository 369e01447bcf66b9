// What the reader has chosen. Views change it with `update`, and follow it with `watch`.

import { cores, criticalPath, runEnd, slots } from "./data.js";
import { clamp, greatest } from "./numbers.js";

/** The slot that ended last, where the critical path leads. */
function slowestSlot() {
  if (criticalPath.length === 0) return cores[0].slot;
  return criticalPath.what(criticalPath.length - 1).core.slot;
}

export const state = {
  /** The cycles in view. */
  range: [0, runEnd],
  /** Those on the timeline. */
  slots: [slowestSlot()],
  /** A line of the source, whose instructions stand out in every view. */
  line: null,
  /** One instruction of that line: `{track, index}`. */
  picked: null,
  finding: null,
  showsArrows: true,
  showsPath: true,
  theme: "light",
};

const watchers = [];

/** Calls `react` now, and after each update of one of the keys. */
export function watch(keys, react) {
  watchers.push({ keys, react });
  react();
}

export function update(changes) {
  Object.assign(state, changes);
  for (const { keys, react } of watchers) if (keys.some((key) => key in changes)) react();
}

const FEWEST_CYCLES = 10;

/** Moves a range into the run, and keeps its length if it can. */
export function fitted(from, to) {
  const length = Math.min(Math.max(to - from, FEWEST_CYCLES), runEnd);
  const start = clamp((from + to - length) / 2, 0, runEnd - length);
  return [start, start + length];
}

/** The range in view, moved as little as shows the start of an event. */
export function rangeShowing(start, end) {
  const [from, to] = state.range;
  if (end > from && start < to) return state.range;
  return fitted(start - (to - from) / 2, start + (to - from) / 2);
}

/** Of the line's instructions in those slots, the nearest to the middle of the view. */
function nearestUse(line, among) {
  const middle = (state.range[0] + state.range[1]) / 2;
  const uses = [];
  for (const { tracks, slot } of among.flatMap((each) => each.cores)) {
    for (const events of tracks.flatMap((track) => [track.slices, track.waits])) {
      const isOfLine = (what) => what.line === line || what.sender?.line === line;
      const index = events.nearest(middle, Infinity, isOfLine);
      if (index >= 0) uses.push({ slot, start: events.start(index), end: events.end(index) });
    }
  }
  return greatest(uses, ({ start, end }) => -Math.max(start - middle, middle - end, 0));
}

/** Chooses a line, and brings one of its instructions into view. */
export function chooseLine(line) {
  const use = line && (nearestUse(line, state.slots) ?? nearestUse(line, slots));
  update({
    line,
    picked: null,
    ...(use && { range: rangeShowing(use.start, use.end) }),
    ...(use && !state.slots.includes(use.slot) && { slots: [use.slot] }),
  });
}

/** Chooses a finding, and frames its marks. */
export function chooseFinding(finding) {
  const changes = { finding, line: null, picked: null };
  const marks = finding?.marked.map((side) => side.mark) ?? [];
  if (marks.length > 0) {
    const from = Math.min(...marks.map((mark) => mark.start));
    const to = Math.max(...marks.map((mark) => mark.end));
    const margin = Math.max(to - from, 500);
    changes.range = fitted(from - margin, to + margin);
    changes.slots = slots.filter((slot) => marks.some((mark) => mark.track.core.slot === slot));
  }
  update(changes);
}
