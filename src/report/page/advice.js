// Lists what advice.cpp has worked out, with links to the lines.

import { data, report, statements } from "./data.js";
import { byId, element, setChildren } from "./dom.js";
import { lineLink, placeText } from "./words.js";

function exampleNode(example) {
  const links = example.statements.map((index) => {
    const { name, line } = statements[index];
    return lineLink(line, `${name} ${placeText(line)}`);
  });
  return element("li", {}, links, element("span", { class: "note" }, example.note));
}

function adviceNode({ topic, title, text, examples }) {
  const parts = text
    .split("`")
    .map((part, index) => (index % 2 ? element("code", {}, part) : part));
  return element(
    "article",
    { class: "advice", "data-topic": topic },
    element("h3", {}, title),
    element("p", {}, parts),
    examples.length > 0 && element("ul", {}, examples.map(exampleNode)),
  );
}

export function startAdvice() {
  byId("fix-first").hidden = report.findings.length === 0;
  const nothing = element("p", { class: "muted" }, "This run shows nothing to improve.");
  setChildren(byId("advice-list"), data.advice.length > 0 ? data.advice.map(adviceNode) : nothing);
}
