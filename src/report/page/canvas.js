// What the plots over time share: a sharp canvas, the time axis, and ways to draw many events.

import { data } from "./data.js";
import { element, setChildren } from "./dom.js";
import { clamp, grouped } from "./numbers.js";
import { themed } from "./theme.js";

export const AXIS_HEIGHT = 22;
/** The opacity of what does not belong to the chosen line. */
export const DIMMED = 0.3;

/** Between cycles and pixels. */
export class TimeAxis {
  constructor(range, width) {
    this.from = range[0];
    this.to = range[1];
    this.width = width;
    this.cyclesPerPixel = (this.to - this.from) / Math.max(width, 1);
  }

  x(time) {
    return (time - this.from) / this.cyclesPerPixel;
  }

  time(x) {
    return this.from + x * this.cyclesPerPixel;
  }

  /** The left edge and the width, cut off just outside the plot. */
  box(start, end, leastWidth = 0) {
    const left = Math.max(this.x(start), -4);
    return [left, Math.max(Math.min(this.x(end), this.width + 4) - left, leastWidth)];
  }

  ticks() {
    const least = Math.max(1, 90 * this.cyclesPerPixel);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
    const ticks = [];
    for (let time = Math.ceil(this.from / step) * step; time <= this.to; time += step) {
      ticks.push(time);
    }
    return ticks;
  }
}

/** Calls `paint(context, width, height)` for a stage's canvas, at most once a frame. */
export class Surface {
  constructor(stage, paint) {
    this.stage = stage;
    this.paint = paint;
    this.canvas = stage.querySelector("canvas");
    this.isStale = false;
    this.observer = new ResizeObserver(() => this.paintNow());
    this.observer.observe(stage);
  }

  invalidate() {
    if (this.isStale) return;
    this.isStale = true;
    requestAnimationFrame(() => this.isStale && this.paintNow());
  }

  paintNow() {
    this.isStale = false;
    const { clientWidth: width, clientHeight: height } = this.stage;
    if (width === 0 || height === 0) return;
    this.canvas.width = Math.round(width * devicePixelRatio);
    this.canvas.height = Math.round(height * devicePixelRatio);
    const context = this.canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `11px ${themed("sans")}`;
    context.textBaseline = "middle";
    this.paint(context, width, height);
  }

  dispose() {
    this.observer.disconnect();
  }
}

export function paintGrid(context, axis, top, bottom) {
  context.fillStyle = themed("rule");
  for (const time of axis.ticks()) context.fillRect(Math.floor(axis.x(time)), top, 1, bottom - top);
}

export function paintTickLabels(context, axis) {
  context.fillStyle = themed("card");
  context.fillRect(0, 0, axis.width, AXIS_HEIGHT);
  paintGrid(context, axis, 5, AXIS_HEIGHT);
  context.fillStyle = themed("muted");
  for (const time of axis.ticks()) {
    const [text, x] = [grouped(time), axis.x(time) + 5];
    if (x + context.measureText(text).width < axis.width) {
      context.fillText(text, x, AXIS_HEIGHT / 2);
    }
  }
}

/** The line past which the run is only summarised. */
export function paintCut(context, axis, top, bottom) {
  if (data.cutAt === null) return;
  context.fillStyle = themed("warning");
  for (let y = top; y < bottom; y += 6) context.fillRect(Math.round(axis.x(data.cutAt)), y, 1, 3);
}

/** Writes as much of a text as fits in a box. Returns the width that it took. */
export function paintLabel(context, text, left, width, middle) {
  const room = Math.min(width, width + left) - 7;
  if (room < 20) return 0;
  let shown = text.slice(0, room / 3);
  const needed = context.measureText(shown).width;
  if (needed > room) {
    const kept = Math.floor((shown.length * (room - 9)) / needed);
    if (kept < 3) return 0;
    shown = `${shown.slice(0, kept)}…`;
  }
  context.fillText(shown, Math.max(left, 0) + 4, middle);
  return Math.min(needed, room) + 7;
}

/**
 * Fills a row with the events that `accepts` takes. Those too thin to tell apart shade their
 * columns of pixels instead, so the drawing costs the same however many there are.
 */
export function paintSpans(context, axis, events, style) {
  const { top, height, opacity = 1, gap = 0, accepts } = style;
  const cover = new Float32Array(Math.ceil(axis.width) + 1);
  context.globalAlpha = opacity;
  events.within(axis.from, axis.to, (index) => {
    if (accepts && !accepts(events.what(index), index)) return;
    const left = Math.max(axis.x(events.start(index)), 0);
    const right = Math.min(axis.x(events.end(index)), axis.width);
    if (right - left >= 4) {
      context.fillRect(left, top, right - left - gap, height);
      return;
    }
    for (let column = Math.floor(left); column <= right; ++column) {
      cover[column] += Math.min(right, column + 1) - Math.max(left, column) + 1e-6;
    }
  });
  cover.forEach((share, column) => {
    if (share === 0) return;
    context.globalAlpha = opacity * Math.min(1, 0.25 + 0.75 * share);
    context.fillRect(column, top, 1, height);
  });
  context.globalAlpha = 1;
}

/** Past the cut, a track is a bar for each column of pixels, as high as the pipe was busy. */
export function paintBins(context, axis, { bins }, top, height) {
  if (bins.length === 0) return;
  for (let x = Math.max(0, Math.floor(axis.x(data.cutAt))); x < axis.width; ++x) {
    const first = Math.floor(axis.time(x) / data.binCycles);
    const end = Math.max(first + 1, Math.floor(axis.time(x + 1) / data.binCycles));
    let busy = 0;
    for (let bin = first; bin < end; ++bin) busy += bins[2 * bin] ?? 0;
    if (busy === 0) continue;
    const bar = clamp((height * busy) / (100 * (end - first)), Math.min(1, height), height);
    context.fillRect(x, top + height - bar, 1, bar);
  }
}

/** Outlines the sides of a finding, each `{letter, left, top, width, height}`, and letters them. */
export function paintMarks(context, stage, boxes) {
  const { clientWidth, clientHeight } = stage;
  const badges = [];
  const corners = [];
  context.strokeStyle = themed("error");
  context.lineWidth = 2;
  for (const { letter, left, top, width, height } of boxes) {
    if (left + width < 0 || left > clientWidth || top + height < 0 || top > clientHeight) continue;
    context.strokeRect(left, top, width, height);
    // The left corner has the name.
    let x = clamp(left + width - Math.min(width / 2, 14) - 8, 0, clientWidth - 16);
    const y = clamp(top - 8, 0, clientHeight - 16);
    // Both sides of a race often lie at the same place.
    const step = x > clientWidth / 2 ? -18 : 18;
    while (corners.some((other) => Math.abs(other.x - x) < 17 && Math.abs(other.y - y) < 16)) {
      x += step;
    }
    corners.push({ x, y });
    badges.push(element("span", { class: "badge", style: `left: ${x}px; top: ${y}px` }, letter));
  }
  setChildren(stage.querySelector(".badges"), badges);
}
