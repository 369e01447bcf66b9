// The source with each line's cycles, and the emitted code beside it.

import { CodeView } from "./code_view.js";
import { cores, data, emitted, files, hasTimeline, statements } from "./data.js";
import { byId, element, setChildren, unhide } from "./dom.js";
import { compact, counted, greatest, grouped, percent, sum } from "./numbers.js";
import { state, watch } from "./state.js";
import { explained } from "./tooltip.js";
import { placeText, strong } from "./words.js";

const CYCLE_COLUMNS = [
  [
    "busy",
    "Busy",
    "The cycles for which its instructions kept a pipe busy, summed over all cores.",
  ],
  ["stalled", "Stalled", "The cycles for which its waits kept a pipe idle, summed over all cores."],
  [
    "critical",
    "Critical",
    "Its part of the critical path. These add up to the run, launch left out.",
  ],
];

const allLines = files.flatMap((file) => [...file.lines.values()]);
const heaviestLine = (figure) => greatest(allLines, (line) => line[figure]);
const columnPeaks = Object.fromEntries(
  CYCLE_COLUMNS.map(([figure]) => [figure, heaviestLine(figure)?.[figure]]),
);

function lineRows(line) {
  const rows = line.statements.map(({ name, pipes, count, busy, stalled }) => {
    const figures = [
      counted(count, "time"),
      busy >= 0.5 && `${grouped(busy)} busy`,
      stalled >= 0.5 && `${grouped(stalled)} stalled`,
    ];
    return `${name}${pipes.length > 0 ? ` on ${pipes.join(", ")}` : ""}: ${
      figures.filter(Boolean).join(", ")
    }`;
  });
  const share = percent(line.critical / data.cycles);
  return [
    strong(placeText(line)),
    ...rows.slice(0, 12),
    rows.length > 12 && `and ${rows.length - 12} more`,
    line.critical >= 0.5 &&
    `${grouped(line.critical)} cycles of the critical path, ${share} of the run`,
  ];
}

function cycleCell(line, figure) {
  const cell = element("span", { class: `cycles ${figure}` });
  if (!line?.statements.length) return cell;
  if (line[figure] >= 0.5) {
    const pipe = figure === "busy" && greatest(line.statements, (each) => each.busy).pipes[0];
    const colour = `var(--${pipe ? `pipe-${pipe}` : "faint"})`;
    cell.textContent = compact(line[figure]);
    cell.style.setProperty("--bar", `color-mix(in srgb, ${colour} 55%, transparent)`);
    cell.style.setProperty("--share", `${(100 * line[figure]) / columnPeaks[figure]}%`);
  }
  return explained(cell, () => lineRows(line));
}

/** A line that the file's text lacks is listed after it, by the names of its instructions. */
function sourceRows({ text, lines }) {
  const rows = text.map((each, index) => ({
    number: index + 1,
    text: each,
    line: lines.get(index + 1),
  }));
  const strays = [...lines.values()].filter(({ number }) => number === 0 || number > text.length);
  for (const line of strays.sort((a, b) => a.number - b.number)) {
    const names = line.statements.map(({ name }) => name).join(", ");
    if (names || line.number > 0) rows.push({ number: line.number, text: names, line });
  }
  return rows;
}

function startSource(listed) {
  const view = new CodeView(byId("source-lines"));
  const menu = byId("files");
  const columns = hasTimeline ? CYCLE_COLUMNS : [];
  let shown = null;
  const show = (file) => {
    if (file === shown || !listed.includes(file)) return;
    shown = file;
    menu.selectedIndex = listed.indexOf(file);
    menu.title = file.path;
    byId("unread").hidden = file.text.length > 0;
    view.show(sourceRows(file), {
      isPython: !/\.(pto|mlir|asc|[ch](pp|c|xx)?)$/.test(file.path),
      cells: (line) => columns.map(([figure]) => cycleCell(line, figure)),
    });
  };
  const reveal = (lines) => {
    show(lines[0].file);
    view.reveal(...lines);
  };

  setChildren(
    menu,
    listed.map((file) => element("option", {}, file.name)),
  );
  menu.addEventListener("change", () => {
    show(listed[menu.selectedIndex]);
    view.reveal(greatest(shown.lines.values(), (line) => line.busy));
  });
  setChildren(
    byId("source-columns"),
    columns.map(([, title, meaning]) =>
      explained(element("span", {}, title), () => [strong(title), meaning])
    ),
  );
  if (hasTimeline) {
    byId("source-note").textContent = `estimated cycles${
      cores.length > 1 ? ", all cores together" : ""
    }`;
  }

  const busiest = greatest(listed, (file) => sum([...file.lines.values()], (line) => line.busy));
  show(busiest);
  const working = [...busiest.lines.values()].filter((line) => line.busy > 0);
  view.reveal(...working.sort((a, b) => b.critical - a.critical).slice(0, 8));
  // The first statement is the kernel's head.
  if (working.length === 0 && statements.length > 0) reveal([statements[0].line]);
  watch(["finding"], () => state.finding && reveal(state.finding.sides.map((side) => side.line)));
  watch(["line"], () => state.line && reveal([state.line]));
}

function startEmitted() {
  const view = new CodeView(byId("emitted-lines"));
  byId("language").textContent = emitted.language;
  view.show(
    emitted.text.map((text, index) => ({ number: index + 1, text, line: emitted.origins[index] })),
  );
  if (statements.length > 0) view.reveal(heaviestLine("critical"));
  watch(
    ["finding"],
    () => state.finding && view.reveal(...state.finding.sides.map((side) => side.line)),
  );
  watch(["line"], () => state.line && view.reveal(state.line));
}

export function startCode() {
  const listed = files.filter((file) => file.text.length > 0 || sourceRows(file).length > 0);
  if (listed.length === 0 && !emitted) return;
  // A listing can only scroll once both have their final heights.
  unhide("code");
  byId("source").hidden = listed.length === 0;
  byId("emitted").hidden = !emitted;
  if (listed.length > 0) startSource(listed);
  if (emitted) startEmitted();
}
