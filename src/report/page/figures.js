// The figures of the JSON report: the heading, the four headlines and the tables of totals.

import { byFlow, data, hasEstimate, report } from "./data.js";
import { byId, element, setChildren, swatch, unhide } from "./dom.js";
import { bytesText, counted, greatest, grouped, percent, sum } from "./numbers.js";
import { explained } from "./tooltip.js";
import { PIPE_ROLES, strong } from "./words.js";

const usedBuffers = report.buffers.filter((buffer) => buffer.peak_bytes > 0);
const fullness = (buffer) => buffer.peak_bytes / buffer.capacity_bytes;
const peakText = (buffer) =>
  `${bytesText(buffer.peak_bytes)} of ${bytesText(buffer.capacity_bytes)}`;

function showHeading() {
  const [errors, warnings] = [report.findings.length, report.warnings.length];
  document.title = `${report.kernel || "Kernel"} · Tilewright`;
  byId("kernel").textContent = report.kernel || "Kernel";
  // A launch on another device was not checked, so it is never called clean.
  if (!data.isOnModel && errors === 0) return;
  if (data.isOnModel) {
    byId("launch").textContent = `${
      counted(report.blocks, "block")
    } on the model of ${report.chip}`;
  }
  const parts = [
    errors > 0 && counted(errors, "error"),
    warnings > 0 && counted(warnings, "warning"),
    !report.complete && "ended early",
  ];
  const verdict = unhide("verdict");
  verdict.textContent = parts.filter(Boolean).join(", ") || "No findings";
  verdict.classList.add(errors > 0 ? "error" : parts.some(Boolean) ? "warning" : "good");
}

function headline(id, title, figure, detail) {
  return element(
    "div",
    { id },
    element("dt", {}, title),
    element("dd", { class: "figure" }, figure),
    element("dd", { class: "detail" }, detail),
  );
}

function showHeadlines() {
  const { limiting_pipe: limit, l2 } = report;
  const read = l2.read_hit_bytes + l2.read_miss_bytes;
  const moved = sum(
    report.traffic,
    ({ from, to, bytes }) => from === "GM" || to === "GM" ? bytes : 0,
  );
  const fullest = greatest(usedBuffers, fullness);
  setChildren(
    unhide("headlines"),
    headline(
      "estimate",
      report.calibrated ? "Estimated cycles" : "Estimated cycles, uncalibrated for this chip",
      grouped(report.cycles),
      `${report.microseconds.toFixed(2)} µs, with ${
        grouped(report.launch_cycles)
      } cycles to launch`,
    ),
    limit &&
      headline(
        "limiting-pipe",
        "Limiting pipe",
        [swatch(limit.pipe), limit.pipe],
        `${percent(limit.share)} busy${
          limit.core === "whole" ? "" : ` on the ${limit.core} cores`
        }`,
      ),
    headline(
      "moved",
      "To and from global memory",
      bytesText(moved),
      read > 0
        ? `${percent(l2.read_hit_bytes / read)} of reads hit the L2 cache`
        : "No tile is loaded",
    ),
    fullest &&
      headline(
        "fullest",
        "Fullest buffer",
        `${fullest.name} ${percent(fullness(fullest))}`,
        peakText(fullest),
      ),
  );
}

function meterRow(label, share, colour, ...cells) {
  const style = `width: ${Math.min(100 * share, 100)}%; background: var(--${colour})`;
  return element(
    "tr",
    {},
    element("th", { scope: "row" }, label),
    element("td", {}, element("div", { class: "meter" }, element("div", { style }))),
    cells.map((cell) => element("td", {}, cell)),
  );
}

function totalsCard(id, title, subtitle, rows) {
  if (rows.length === 0) return null;
  return element(
    "section",
    { id, class: "card" },
    element("header", {}, element("h2", {}, title), element("span", { class: "muted" }, subtitle)),
    element("div", { class: "body" }, element("table", {}, rows)),
  );
}

function pipeRows() {
  const uses = [...report.pipes].sort((a, b) => a.core.localeCompare(b.core) || byFlow(a, b));
  return uses.map(({ core, pipe, share, busy_cycles: busy }) => {
    const label = core === "whole" ? pipe : `${pipe}, ${core}`;
    const row = meterRow(label, share, `pipe-${pipe}`, grouped(busy), percent(share));
    return explained(row, () => [strong(pipe), PIPE_ROLES[pipe]]);
  });
}

function trafficRows() {
  const most = Math.max(...report.traffic.map(({ bytes }) => bytes));
  return report.traffic.map(({ from, to, bytes }) =>
    meterRow(`${from} to ${to}`, bytes / most, "faint", bytesText(bytes))
  );
}

export function startFigures() {
  showHeading();
  if (hasEstimate) showHeadlines();
  const peakRows = usedBuffers.map((buffer) =>
    meterRow(
      buffer.name,
      fullness(buffer),
      fullness(buffer) > 1 ? "error" : "faint",
      peakText(buffer),
    )
  );
  setChildren(
    byId("totals"),
    hasEstimate && totalsCard("pipes", "Pipes", "busy cycles, mean of the cores", pipeRows()),
    hasEstimate &&
      totalsCard("traffic", "Bytes moved", "by all cores; GM is global memory", trafficRows()),
    totalsCard("peaks", "Peak use", "up to the highest address", peakRows),
  );
}
