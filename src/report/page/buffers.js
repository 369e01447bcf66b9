// A map of each on-chip buffer: which tile lies where and when, and who writes and reads it.

import { AddressAxis } from "./address_axis.js";
import {
  DIMMED,
  paintCut,
  paintGrid,
  paintLabel,
  paintMarks,
  Surface,
  TimeAxis,
} from "./canvas.js";
import { cores, data, report } from "./data.js";
import { byId, element, setChildren } from "./dom.js";
import { Events } from "./events.js";
import { makeNavigable } from "./navigation.js";
import { bytesText, clamp, grouped } from "./numbers.js";
import { state, watch } from "./state.js";
import { themed } from "./theme.js";
import { addressText, placeText, spanText, strong } from "./words.js";

/** The maps of more slots would not fit beside the timeline. */
const MAX_MAPPED_SLOTS = 2;
const MAX_NAMES_OF_A_ROW = 3;

const tileName = (tile) => tile.name || `result of ${tile.statement.name}`;

/**
 * Outlines and names the boxes, each `[tile, left, top, width, height]`. Tiles may share bytes, so a
 * name is left out where it would cover another. A row whose boxes are all too narrow is named once.
 */
function paintNames(context, boxes, mapWidth) {
  const taken = [];
  const isNear = (y) => (other) => Math.abs(other.y - y) < 11;
  const narrowRows = new Map();
  context.strokeStyle = themed("faint");
  context.fillStyle = themed("ink");
  for (const [tile, left, top, width, height] of boxes) {
    if (width >= 6) {
      context.strokeRect(Math.round(left) + 0.5, top + 0.5, Math.round(width), height);
    }
    if (height < 11) continue;
    const [x, y] = [Math.max(left, 0), top + Math.min(height, 17) / 2 + 1];
    const covers = (other) => isNear(y)(other) && x < other.right && other.x < x + 60;
    if (width >= 40 && taken.some(covers)) continue;
    const used = width >= 40 ? paintLabel(context, tileName(tile), left, width, y) : 0;
    if (used > 0) {
      taken.push({ x, y, right: x + used });
      continue;
    }
    const row = narrowRows.get(top) ?? { x, y, names: new Set() };
    narrowRows.set(top, { ...row, x: Math.min(x, row.x), names: row.names.add(tileName(tile)) });
  }
  for (const { x, y, names } of narrowRows.values()) {
    if (taken.some(isNear(y))) continue;
    const more = names.size > MAX_NAMES_OF_A_ROW ? ", …" : "";
    const text = [...names].slice(0, MAX_NAMES_OF_A_ROW).join(", ") + more;
    const width = Math.min(context.measureText(text).width + 8, mapWidth);
    const left = Math.min(x + 2, mapWidth - width);
    context.globalAlpha = 0.8;
    context.fillStyle = themed("inset");
    context.fillRect(left, y - 6, width, 12);
    context.globalAlpha = 1;
    context.fillStyle = themed("ink");
    paintLabel(context, text, left, Math.max(width, 27), y);
    taken.push({ y });
  }
}

class BufferMap {
  /** `sides` are those of the chosen finding that lie in it. */
  constructor({ title, detail, stays, touches, sides }, pixels) {
    this.stays = stays;
    this.touches = touches;
    this.sides = sides;
    const ranges = new Set(sides.map(({ mark }) => mark.bytes).filter(Boolean));
    for (let index = 0; index < stays.length; ++index) ranges.add(stays.what(index));
    const starts = new Set([...ranges].map(({ begin }) => begin));
    for (let index = 0; index < touches.length; ++index) ranges.add(touches.what(index));
    this.addresses = new AddressAxis([...ranges], starts, pixels);
    this.boxes = new Map([...ranges].map((range) => [range, this.addresses.box(range)]));

    this.stage = element(
      "div",
      { class: "stage", style: `height: ${this.addresses.height}px` },
      element("canvas", { role: "img", "aria-label": `Map of ${title}` }),
      element("div", { class: "badges" }),
    );
    this.node = element(
      "div",
      { class: "map" },
      element("h3", {}, element("span", {}, title), element("span", { class: "muted" }, detail)),
      element(
        "div",
        { class: "plot" },
        element("div", { class: "gutter" }, this.labels()),
        this.stage,
      ),
    );
    this.surface = new Surface(this.stage, (...canvas) => this.paint(...canvas));
    makeNavigable(this.stage, (...point) => this.find(...point));
  }

  labels() {
    return this.addresses.ticks().map((address) => {
      const style = `top: ${this.addresses.y(address) + 2}px`;
      const text = address > 0 && address % 1024 === 0 ? `${address / 1024} KiB` : grouped(address);
      return element("span", { class: "address", style }, text);
    });
  }

  /** Calls `paint(what, left, top, width, height)`, with thin neighbours of one kind joined. */
  eachBox(axis, events, paint) {
    const runs = new Map();
    const flush = ({ what, left, right }) => {
      const [top, height] = this.boxes.get(what);
      paint(what, left, top, Math.max(right - left, 1), height);
    };
    events.within(axis.from, axis.to, (index) => {
      const what = events.what(index);
      const [left, width] = axis.box(events.start(index), events.end(index));
      const run = runs.get(what);
      if (run && width < 3 && left - run.right < 1) {
        run.right = Math.max(run.right, left + width);
        return;
      }
      if (run) flush(run);
      runs.set(what, { what, left, right: left + width });
    });
    runs.forEach(flush);
  }

  paint(context, width, height) {
    const axis = new TimeAxis(state.range, width);
    context.fillStyle = themed("inset");
    context.fillRect(0, 0, width, height);
    paintGrid(context, axis, 0, height);

    context.fillStyle = themed("tile");
    const held = [];
    this.eachBox(axis, this.stays, (tile, ...box) => {
      context.fillRect(...box);
      held.push([tile, ...box]);
    });
    this.eachBox(axis, this.touches, ({ pipe, writes, statement }, ...box) => {
      const isChosen = statement.line === state.line;
      const emphasis = !state.line ? 0.85 : isChosen ? 1 : DIMMED;
      context.globalAlpha = emphasis * (writes ? 1 : isChosen ? 0.6 : 0.35);
      context.fillStyle = themed(`pipe-${pipe}`);
      context.fillRect(...box);
    });
    context.globalAlpha = 1;
    paintNames(context, held, width);

    if (data.cutAt !== null) {
      paintCut(context, axis, 0, height);
      context.fillStyle = themed("muted");
      const [left, room] = axis.box(data.cutAt, axis.to);
      paintLabel(context, "Not kept past here", left + 4, room - 4, height / 2);
    }
    const marks = this.sides.map(({ letter, mark }) => {
      const [left, span] = axis.box(mark.start, mark.end, 0.1);
      const [top, rise] = this.boxes.get(mark.bytes) ?? [0, height];
      return { letter, left, top: top + 1, width: span, height: Math.max(rise - 2, 1) };
    });
    paintMarks(context, this.stage, marks);
  }

  find(time, y, slack) {
    const isHere = (range) => {
      const [top, height] = this.boxes.get(range);
      return y >= top && y <= top + height;
    };
    for (const events of [this.touches, this.stays]) {
      const index = events.nearest(time, slack, isHere);
      if (index < 0) continue;
      const tile = events.what(index);
      const { name, line } = tile.statement;
      const role = tile.pipe
        ? `${tile.writes ? "Written" : "Read"} by ${name} on ${tile.pipe}`
        : `Holds what ${name} left`;
      const rows = [
        [strong(tileName(tile)), `, ${bytesText(tile.end - tile.begin)}, ${addressText(tile)}`],
        `${role}, ${placeText(line)}`,
        spanText(events.start(index), events.end(index)),
      ];
      return { rows, choice: { line } };
    }
    return null;
  }
}

function mappedCores() {
  if (state.slots.length <= MAX_MAPPED_SLOTS) return state.slots.flatMap((slot) => slot.cores);
  const track = state.picked?.track ?? state.finding?.marked[0]?.mark.track;
  return (track?.core.slot ?? state.slots[0]).cores;
}

function bufferDetail(core, space) {
  const capacity = report.buffers.find(({ name }) => name === space)?.capacity_bytes;
  return [cores.length > 1 && core.name, capacity && bytesText(capacity)]
    .filter(Boolean)
    .join(" · ");
}

/** Bytes at fault that no map would show, such as a tensor's, get a map of their own. */
function wantedMaps() {
  const shown = mappedCores();
  const maps = shown.flatMap((core) =>
    core.buffers.map((buffer) => ({
      ...buffer,
      core,
      title: buffer.space,
      detail: bufferDetail(core, buffer.space),
      sides: [],
    }))
  );
  for (const side of state.finding?.marked ?? []) {
    const { bytes, space, owner, name, track } = side.mark;
    if (!bytes) {
      for (const map of maps) if (map.core === track.core) map.sides.push(side);
      continue;
    }
    const isTensor = space === "GM";
    const [core, title] = isTensor ? [null, name || "Tensor"] : [owner, space];
    let map = maps.find((other) => other.core === core && other.title === title);
    if (!map) {
      const detail = isTensor
        ? `in global memory, ${addressText(bytes)}`
        : bufferDetail(core, space);
      const none = new Events([], []);
      map = { core, title, detail, stays: none, touches: none, sides: [] };
      maps.unshift(map);
    }
    map.sides.push(side);
  }
  return maps;
}

export function startBuffers() {
  const list = byId("maps");
  let maps = [];
  let mapped = [];
  const rebuild = () => {
    for (const map of maps) map.surface.dispose();
    mapped = mappedCores();
    const wanted = wantedMaps();
    const pixels = clamp(160 / wanted.length, 16, 160);
    maps = wanted.map((map) => new BufferMap(map, map.core ? pixels : 14));
    const nothing = element("p", { class: "muted" }, "These cores keep nothing in their buffers.");
    setChildren(list, maps.length > 0 ? maps.map((map) => map.node) : nothing);
    const marked = maps.find((map) => map.sides.length > 0)?.node;
    if (marked) list.scrollTop = marked.offsetTop - maps[0].node.offsetTop;
  };
  watch(["slots", "finding"], rebuild);
  watch(["picked"], () => mapped[0] === mappedCores()[0] || rebuild());
  watch(["range", "line", "theme"], () => {
    for (const map of maps) map.surface.invalidate();
  });
}
