// The list of findings. The open one has its sides lettered, here and in the other views.

import { findings } from "./data.js";
import { byId, element, setChildren, unhide } from "./dom.js";
import { counted, grouped } from "./numbers.js";
import { chooseFinding, state, watch } from "./state.js";
import { laneText, lineLink, strong } from "./words.js";

function markText({ statement, track, start, bytes, writes, name, space }) {
  const deed = bytes ? `${writes ? "writes" : "reads"} ${name || space} ` : "";
  return `${statement.name} ${deed}on ${laneText(track)}, at cycle ${grouped(start)}`;
}

function sideNode({ letter, line, note, mark }) {
  const hasPlace = line.file.path !== "";
  if (!hasPlace && !mark) return note && element("div", { class: "side" }, note);
  return element(
    "div",
    { class: "side" },
    element("span", { class: "badge" }, letter),
    hasPlace && lineLink(line),
    element("span", { class: "muted" }, note ?? (mark && markText(mark))),
  );
}

function findingNode(finding) {
  const { severity, kind, message, count, sides, fix } = finding;
  return element(
    "article",
    { class: `finding ${severity}` },
    element(
      "button",
      { click: () => chooseFinding(finding) },
      element(
        "span",
        { class: `pill ${severity}` },
        severity === "error" ? kind : `${kind} warning`,
      ),
      element("span", { class: "message" }, message),
      count > 1 && element("span", { class: "times" }, counted(count, "time")),
    ),
    element(
      "div",
      { class: "details" },
      sides.map(sideNode),
      fix && element("p", { class: "fix" }, strong("Fix"), fix),
    ),
  );
}

export function startFindings() {
  if (findings.length === 0) return;
  unhide("findings");
  const nodes = findings.map(findingNode);
  setChildren(byId("finding-list"), nodes);
  chooseFinding(findings[0]);
  watch(["finding"], () => {
    nodes.forEach((node, index) => {
      node.dataset.open = node.firstChild.ariaExpanded = findings[index] === state.finding;
    });
  });
}
