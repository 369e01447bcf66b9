// The timeline: which lanes it has, what lies under the pointer, and the keys that step through it.

import { AXIS_HEIGHT, Surface, TimeAxis } from "./canvas.js";
import { criticalPath, data, slots, statements } from "./data.js";
import { byId, element, setChildren, swatch, unhide } from "./dom.js";
import { paintLanes } from "./lanes.js";
import { makeNavigable } from "./navigation.js";
import { clamp, counted, grouped, percent, sum } from "./numbers.js";
import { rangeShowing, state, update, watch } from "./state.js";
import { explained, rowElements } from "./tooltip.js";
import { laneText, PIPE_ROLES, placeText, spanText, strong } from "./words.js";

const MAX_TIMELINE_HEIGHT = 480;
const CORE_LABEL_HEIGHT = 20;

/** Each shown track's `{top, height}`, before scrolling. */
let laneLayout = new Map();

function laneLabel(track, height) {
  const share = track.busy > 0 && percent(track.busy / Math.max(data.cycles, 1));
  const attributes = { class: "lane-label", style: `height: ${height}px` };
  return explained(
    element("div", attributes, swatch(track.pipe), strong(track.pipe), share),
    () => [
      strong(laneText(track)),
      PIPE_ROLES[track.pipe],
      track.pipe === "S" && "Its lane leaves out the time that it takes to issue.",
      share && `Busy for ${counted(track.busy, "cycle")}, ${share} of the run.`,
    ],
  );
}

function layOutLanes() {
  const shown = state.slots.flatMap((slot) => slot.cores).filter((core) => core.tracks.length > 0);
  const laneCount = sum(shown, (core) => core.tracks.length);
  const room = MAX_TIMELINE_HEIGHT - AXIS_HEIGHT - shown.length * CORE_LABEL_HEIGHT;
  const height = clamp(Math.floor(room / laneCount), 18, laneCount > 6 ? 26 : 34);
  const labels = [element("div", { class: "corner" }, "cycles")];
  let top = AXIS_HEIGHT;
  laneLayout = new Map();
  for (const core of shown) {
    const style = `height: ${CORE_LABEL_HEIGHT}px`;
    labels.push(element("div", { class: "core-label", style }, core.name));
    top += CORE_LABEL_HEIGHT;
    for (const track of core.tracks) {
      labels.push(laneLabel(track, height));
      laneLayout.set(track, { top, height });
      top += height;
    }
  }
  setChildren(byId("lane-labels"), labels);
  byId("lanes").style.maxHeight = `${MAX_TIMELINE_HEIGHT}px`;
  byId("lane-stage").style.height = `${Math.min(top, MAX_TIMELINE_HEIGHT)}px`;
}

function scrolledLanes() {
  const { scrollTop } = byId("lanes");
  return new Map(
    [...laneLayout].map(([track, lane]) => [track, { ...lane, top: lane.top - scrollTop }]),
  );
}

function scrollToLane(track) {
  const [box, lane] = [byId("lanes"), laneLayout.get(track)];
  if (!lane) return;
  const highest = lane.top - AXIS_HEIGHT - CORE_LABEL_HEIGHT;
  box.scrollTop = clamp(box.scrollTop, lane.top + lane.height - box.clientHeight, highest);
}

function sliceRows({ track, index }) {
  const { slices } = track;
  const [statement, start, end] = [slices.what(index), slices.start(index), slices.end(index)];
  let isCritical = false;
  criticalPath.within(start + 0.5, end - 0.5, (at) => {
    isCritical ||= criticalPath.what(at) === track;
  });
  return [
    [strong(statement.name), ` on ${laneText(track)}`],
    placeText(statement.line),
    spanText(start, end),
    isCritical && "On the critical path",
  ];
}

function waitRows(track, index) {
  const { waits, leads } = track;
  const { kind, statement, sender, from } = waits.what(index);
  const [start, end] = [waits.start(index), waits.end(index)];
  const source = from.core === track.core ? from.pipe : laneText(from);
  const verb = { flag: "set", signal: "sent", barrier: "done" }[kind];
  return [
    [strong(statement.name), ` on ${laneText(track)}`],
    placeText(statement.line),
    end > start ? `Stalled for ${spanText(start, end)}` : `Passed at ${grouped(end)} with no stall`,
    `For ${sender.name} on ${source} (${placeText(sender.line)}), ${verb} at ${
      grouped(end - leads[index])
    }`,
  ];
}

function findBin(track, time) {
  const bin = Math.floor(time / data.binCycles);
  if (!(time >= data.cutAt && track.bins[2 * bin] > 0)) return null;
  const { name, line } = statements[track.bins[2 * bin + 1]];
  const [start, end] = [bin, bin + 1].map((edge) => Math.round(edge * data.binCycles));
  const rows = [
    [strong(`${track.bins[2 * bin]}% busy`), ` on ${laneText(track)}`],
    `A summary of ${spanText(start, end)}`,
    `The longest instruction is ${name}, ${placeText(line)}`,
  ];
  return { rows, choice: { line } };
}

function findOnTimeline(time, y, slack) {
  const [track] =
    [...scrolledLanes()].find(([, { top, height }]) => y >= top && y < top + height) ?? [];
  if (!track || y < AXIS_HEIGHT) return null;
  const index = track.slices.nearest(time, slack);
  if (index >= 0) {
    const picked = { track, index };
    return { rows: sliceRows(picked), choice: { picked, line: track.slices.what(index).line } };
  }
  const wait = track.waits.nearest(time, slack);
  if (wait < 0) return findBin(track, time);
  return { rows: waitRows(track, wait), choice: { line: track.waits.what(wait).line } };
}

/** Left and right go along a lane, and up and down to the nearest instruction of the next. */
function stepped(key) {
  const tracks = [...laneLayout.keys()].filter((track) => track.slices.length > 0);
  const nearestOn = (track, time) =>
    track && { track, index: track.slices.nearest(time, Infinity) };
  if (!tracks.includes(state.picked?.track)) return nearestOn(tracks[0], state.range[0]);
  const { track, index } = state.picked;
  const step = key === "ArrowRight" || key === "ArrowDown" ? 1 : -1;
  if (key === "ArrowLeft" || key === "ArrowRight") {
    return { track, index: clamp(index + step, 0, track.slices.length - 1) };
  }
  const middle = (track.slices.start(index) + track.slices.end(index)) / 2;
  return nearestOn(tracks[tracks.indexOf(track) + step], middle);
}

function stepOnKey(event) {
  if (!event.key.startsWith("Arrow") || event.altKey || event.metaKey) return;
  event.preventDefault();
  const picked = stepped(event.key);
  if (!picked) return;
  const { track, index } = picked;
  const range = rangeShowing(track.slices.start(index), track.slices.end(index));
  update({ picked, line: track.slices.what(index).line, range });
  scrollToLane(track);
}

function startSlotMenu() {
  const menu = byId("slots");
  menu.hidden = slots.length === 1;
  setChildren(
    menu,
    element("option", { value: "all" }, "All cores"),
    element("option", { value: "some", hidden: "" }, "The finding's cores"),
    slots.map(({ number }) => element("option", { value: number }, `Core ${number}`)),
  );
  menu.addEventListener("change", () => {
    update({ slots: menu.value === "all" ? slots : [slots[menu.value]] });
  });
  watch(["slots"], () => {
    if (state.slots.length === 1) menu.value = state.slots[0].number;
    else menu.value = state.slots.length === slots.length ? "all" : "some";
  });
}

function saySummarised() {
  const tracks = slots.flatMap((slot) => slot.cores).flatMap((core) => core.tracks);
  const kept = sum(tracks, (track) => track.slices.length + track.waits.length);
  const all = grouped(data.sliceCount + data.waitCount);
  if (data.cutAt === null) {
    byId("coverage").textContent = `The timeline has all ${all} instructions and waits.`;
    return;
  }
  setChildren(
    unhide("summarised"),
    strong("This long run is summarised. "),
    `Of ${all} instructions and waits, the first ${grouped(kept)} are drawn, up to cycle `,
    `${grouped(data.cutAt)}. After that, bars show how busy each pipe was in steps of `,
    `${counted(Math.round(data.binCycles), "cycle")}. All totals cover the whole run.`,
  );
}

export function startTimeline() {
  const stage = byId("lane-stage");
  const surface = new Surface(
    stage,
    (context, width, height) =>
      paintLanes(context, new TimeAxis(state.range, width), height, scrolledLanes()),
  );
  makeNavigable(stage, findOnTimeline);
  stage.addEventListener("keydown", stepOnKey);
  byId("lanes").addEventListener("scroll", () => surface.invalidate());
  byId("show-arrows").addEventListener(
    "change",
    ({ target }) => update({ showsArrows: target.checked }),
  );
  byId("show-path").addEventListener(
    "change",
    ({ target }) => update({ showsPath: target.checked }),
  );
  explained(byId("show-path").parentElement, () => [
    strong("The critical path"),
    "The chain of work and waits that ends with the run. Only a change on it makes the run shorter.",
  ]);
  startSlotMenu();
  saySummarised();
  if (data.caveat) unhide("caveat").textContent = data.caveat;

  watch(["slots"], layOutLanes);
  watch(["finding"], () => scrollToLane(state.finding?.marked[0]?.mark.track));
  watch(
    ["picked"],
    () => setChildren(byId("picked"), state.picked && rowElements(sliceRows(state.picked))),
  );
  watch(Object.keys(state), () => surface.invalidate());
}
