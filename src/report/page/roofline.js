// Draws what roofline.cpp has worked out: arithmetic a second against arithmetic a byte.

import { data } from "./data.js";
import { byId, element, setChildren, svgElement, swatch, unhide } from "./dom.js";
import { bytesText, percent, withUnit } from "./numbers.js";
import { explained } from "./tooltip.js";
import { strong } from "./words.js";

const CHART_MARGIN = { left: 72, right: 10, top: 10, bottom: 40 };

const unitName = (unit) => (data.pipes[unit.pipe] === "M" ? "Cube" : "Vector");
const intensityOf = (unit) => unit.operations / data.roofline.bytes;
const rateText = (rate) => withUnit(rate, "OP/s");

/** Over the whole powers of ten that hold the values, with a tick for at most `tickCount`. */
function logScale(values, from, to, tickCount) {
  const low = Math.floor(Math.log10(Math.min(...values) / 2));
  const high = Math.ceil(Math.log10(Math.max(...values) * 1.5));
  const ticks = [];
  const step = Math.ceil((high - low) / tickCount);
  for (let power = low; power <= high; power += step) ticks.push(Number(`1e${power}`));
  const at = (value) => from + ((Math.log10(value) - low) / (high - low)) * (to - from);
  return { at, ticks, low: 10 ** low, high: 10 ** high };
}

const svgLine = (kind, x1, y1, x2, y2, more) =>
  svgElement("line", { class: kind, x1, y1, x2, y2, ...more });
const svgText = (text, x, y, anchor, more) =>
  svgElement("text", { x, y, "text-anchor": anchor, ...more }, text);

function chartGrid(x, y) {
  const [left, right, bottom, top] = [x.at(x.low), x.at(x.high), y.at(y.low), y.at(y.high)];
  return [
    ...x.ticks.flatMap((tick) => [
      svgLine("grid", x.at(tick), top, x.at(tick), bottom),
      svgText(
        tick < 1000 ? String(tick) : withUnit(tick, "").replace(" ", ""),
        x.at(tick),
        bottom + 15,
        "middle",
      ),
    ]),
    ...y.ticks.flatMap((tick) => [
      svgLine("grid", left, y.at(tick), right, y.at(tick)),
      svgText(rateText(tick), left - 6, y.at(tick) + 4, "end"),
    ]),
    svgText("operations for each byte of global memory", (left + right) / 2, bottom + 33, "middle"),
  ];
}

/** A memory's roof rises from the chart's edge to the highest peak. */
function memoryRoof(x, y, { kind, name, rate, peak, offset }) {
  const start = Math.max(x.low, y.low / rate);
  const [x1, y1, x2, y2] = [x.at(start), y.at(start * rate), x.at(peak / rate), y.at(peak)];
  const degrees = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
  const transform = `translate(${x1} ${y1}) rotate(${degrees})`;
  const label = svgText(`${name} ${withUnit(rate, "B/s")}`, 22, offset, "start", { transform });
  return [svgLine(`roof ${kind}`, x1, y1, x2, y2), label];
}

function unitMarks(x, y, unit) {
  const colour = `var(--pipe-${data.pipes[unit.pipe]})`;
  const [right, ceiling] = [x.at(x.high), y.at(unit.peak)];
  const [cx, cy] = [x.at(intensityOf(unit)), y.at(unit.rate)];
  const side = cx > right - 70 ? -1 : 1;
  const point = svgElement("circle", { cx, cy, r: 5.5, style: `fill: ${colour}` });
  return [
    svgLine("ceiling", x.at(unit.peak / data.roofline.l2Rate), ceiling, right, ceiling, {
      style: `stroke: ${colour}`,
    }),
    svgText(`${unitName(unit)} peak ${rateText(unit.peak)}`, right - 4, ceiling - 6, "end"),
    svgLine("gap", cx, cy, cx, y.at(unit.roof)),
    explained(point, () => [
      strong(`${unitName(unit)} units`),
      `${withUnit(unit.operations, "OP")} at ${rateText(unit.rate)}`,
      `${Number(intensityOf(unit).toPrecision(3))} for each byte. A multiply-add counts as two.`,
    ]),
    svgText(unitName(unit), cx + side * 10, cy + 13, side > 0 ? "start" : "end", { class: "name" }),
  ];
}

function drawChart(width, height) {
  const { units, l2Rate, dramRate } = data.roofline;
  const across = units.flatMap((unit) => [
    intensityOf(unit),
    unit.peak / l2Rate / 8,
    (4 * unit.peak) / dramRate,
  ]);
  const up = units.flatMap((unit) => [unit.rate, unit.peak, unit.peak / 16]);
  const x = logScale(across, CHART_MARGIN.left, width - CHART_MARGIN.right, width / 70);
  const y = logScale(up, height - CHART_MARGIN.bottom, CHART_MARGIN.top, 7);
  const peak = Math.max(...units.map((unit) => unit.peak));
  return svgElement(
    "svg",
    {
      width,
      height,
      role: "img",
      "aria-label": "Roofline, as the text below gives it",
    },
    chartGrid(x, y),
    memoryRoof(x, y, { kind: "cache", name: "L2", rate: l2Rate, peak, offset: -6 }),
    memoryRoof(x, y, { kind: "dram", name: "DRAM", rate: dramRate, peak, offset: 14 }),
    units.flatMap((unit) => unitMarks(x, y, unit)),
  );
}

function unitSentence(unit) {
  return element(
    "p",
    {},
    swatch(data.pipes[unit.pipe]),
    strong(`${unitName(unit)}: ${rateText(unit.rate)}`),
    `, ${percent(unit.rate / unit.roof)} of the ${rateText(unit.roof)} that ${unit.limit} allows.`,
  );
}

export function startRoofline() {
  const { units, bytes, byteRate, dramRate } = data.roofline;
  const traffic = bytes === 0
    ? "The kernel moves nothing to or from global memory."
    : `${bytesText(bytes)} go to and from global memory at ${withUnit(byteRate, "B/s")}. ` +
      `DRAM's peak is ${withUnit(dramRate, "B/s")}.`;
  setChildren(
    byId("roofline-text"),
    units.length > 0
      ? units.map(unitSentence)
      : element("p", {}, "The kernel does no arithmetic on tiles."),
    element("p", { class: "muted" }, traffic),
  );
  if (units.length === 0 || bytes === 0) return;
  const chart = unhide("roofline-chart");
  new ResizeObserver(() =>
    setChildren(chart, drawChart(Math.max(chart.clientWidth, 240), chart.clientHeight))
  ).observe(chart);
}
