// The run that page_data.cpp wrote into the page, with its indices turned into references.

import { byId } from "./dom.js";
import { Events, unpackTable } from "./events.js";
import { splitLines } from "./source_text.js";

export const data = JSON.parse(byId("data").textContent);
export const report = data.report;
const isIdle = data.sliceCount + data.waitCount + data.findings.length === 0;
/** Why there is no timeline. Empty if there is one. */
export const absence = data.absence || (isIdle ? "The kernel gave its pipes nothing to do." : "");
export const hasTimeline = absence === "";
/** The time of half a run says nothing about the kernel. */
export const hasEstimate = report.complete && report.estimated;

/** `lines` has only those that something refers to, by number. */
export const files = data.files.map(({ path, text }) => ({
  path,
  name: path.split("/").at(-1) || "unknown file",
  text: splitLines(text),
  lines: new Map(),
}));

/** The one object for a line, which is how the views recognise each other's parts. */
function lineAt([fileIndex, number]) {
  const file = files[fileIndex];
  if (!file.lines.has(number)) {
    file.lines.set(number, { file, number, statements: [], busy: 0, stalled: 0, critical: 0 });
  }
  return file.lines.get(number);
}

export const statements = data.statements.map(({ place, pipes, ...figures }) => {
  const line = lineAt(place);
  const statement = { ...figures, line, pipes: data.pipes.filter((_, bit) => pipes & (1 << bit)) };
  line.statements.push(statement);
  for (const figure of ["busy", "stalled", "critical"]) line[figure] += statement[figure];
  return statement;
});

export const emitted = data.emitted && {
  language: data.emitted.language,
  text: splitLines(data.emitted.text),
  origins: data.emitted.origins.map((place) => place && lineAt(place)),
};

/** A slot is the cores that run one block at a time. */
export const slots = [];
export const cores = data.cores.map(({ name, slot }) => {
  slots[slot] ??= { number: slot, cores: [] };
  const core = { name, slot: slots[slot], tracks: [], buffers: [] };
  core.slot.cores.push(core);
  return core;
});

/** Top to bottom in the order in which data flows through them. */
const PIPE_ORDER = ["S", "MTE2", "MTE1", "M", "FIX", "V", "MTE3"];
export const byFlow = (a, b) => PIPE_ORDER.indexOf(a.pipe) - PIPE_ORDER.indexOf(b.pipe);

/** A lane that something refers to gets a track even if it did nothing. */
function trackAt(coreIndex, pipeIndex) {
  const [core, pipe] = [cores[coreIndex], data.pipes[pipeIndex]];
  let track = core.tracks.find((other) => other.pipe === pipe);
  if (!track) {
    const none = new Events([], []);
    track = { core, pipe, busy: 0, slices: none, waits: none, leads: [], bins: [] };
    core.tracks.push(track);
    core.tracks.sort(byFlow);
  }
  return track;
}

const waitKinds = unpackTable(data.events.waitKinds).map((row) => ({
  kind: ["flag", "signal", "barrier"][row.kind],
  statement: statements[row.statement],
  line: statements[row.statement].line,
  from: trackAt(row.fromCore, row.fromPipe),
  sender: statements[row.fromStatement],
}));

for (const { core, pipe, slices, waits, ...rest } of data.events.tracks) {
  Object.assign(trackAt(core, pipe), rest, {
    slices: new Events(slices, statements),
    waits: new Events(waits, waitKinds),
  });
}

/** Each of its events is the track that it lies on. */
export const criticalPath = new Events(
  data.events.path,
  unpackTable(data.events.pathLanes).map(({ core, pipe }) => trackAt(core, pipe)),
);

function unpackTiles(table) {
  const rows = unpackTable(table);
  for (const row of rows) {
    row.name = data.names[row.name];
    row.statement = statements[row.statement];
    row.pipe = data.pipes[row.pipe];
  }
  return rows;
}

const [tiles, accesses] = [data.events.tiles, data.events.accesses].map(unpackTiles);
for (const { core, space, stays, touches } of data.events.buffers) {
  cores[core].buffers.push({
    space: data.spaces[space],
    stays: new Events(stays, tiles),
    touches: new Events(touches, accesses),
  });
}

function unpackMark({ core, pipe, statement, space, name, owner, bytes, ...rest }) {
  return {
    ...rest,
    track: trackAt(core, pipe),
    statement: statements[statement],
    bytes: bytes.end > bytes.begin ? bytes : null,
    space: data.spaces[space],
    name: data.names[name],
    owner: cores[owner],
  };
}

/** The places that take part in a finding: its own, its notes', and any other that has a mark. */
function sidesOf({ place, notes, marks }) {
  const [first, ...others] = marks.map(unpackMark);
  const sides = [{ line: lineAt(place), mark: first }];
  for (const note of notes) {
    const line = lineAt(note.place);
    const index = others.findIndex((mark) => mark.statement.line === line);
    sides.push({ line, note: note.message, mark: index < 0 ? null : others.splice(index, 1)[0] });
  }
  for (const mark of others) sides.push({ line: mark.statement.line, mark });
  return sides.map((side, index) => ({
    ...side,
    letter: index < 26 ? String.fromCharCode(65 + index) : String(index + 1),
  }));
}

export const findings = data.findings.map((finding) => {
  const sides = sidesOf(finding);
  return { ...finding, sides, marked: sides.filter((side) => side.mark) };
});

/** Where the time axis ends. A run that a fault ended gets room to show the place. */
export const runEnd = Math.ceil(
  findings
    .flatMap((finding) => finding.marked)
    .reduce((end, { mark }) => Math.max(end, mark.end), Math.max(data.cycles, 1)) *
    (report.complete ? 1 : 1.1),
);
