// A listing whose rows stand for lines of the source. Rows are built as they come into sight, so a
// long file costs nothing until it is read.

import { element, setChildren } from "./dom.js";
import { highlighted } from "./highlight.js";
import { clamp } from "./numbers.js";
import { printable } from "./source_text.js";
import { chooseLine, state, watch } from "./state.js";

const ROW_HEIGHT = 19;
const ROWS_PER_CHUNK = 200;

export class CodeView {
  constructor(box) {
    this.box = box;
    box.style.setProperty("--row", `${ROW_HEIGHT}px`);
    this.show([]);
    box.addEventListener("scroll", () => this.build());
    box.addEventListener("keydown", (event) => this.stepOnKey(event));
    new ResizeObserver(() => this.build()).observe(box);
    watch(["line", "finding"], () => {
      for (const [index, node] of this.built) this.decorate(node, index);
    });
  }

  /** Each row is `{number, text, line}`. `cells(line)` gives what stands before the number. */
  show(rows, { isPython = false, cells = (_line) => [] } = {}) {
    this.rows = rows;
    this.isPython = isPython;
    this.cells = cells;
    this.built = new Map();
    this.chunks = [];
    this.cursor = -1;
    for (let first = 0; first < rows.length; first += ROWS_PER_CHUNK) {
      const height = Math.min(ROWS_PER_CHUNK, rows.length - first) * ROW_HEIGHT;
      this.chunks.push(element("div", { style: `height: ${height}px` }));
    }
    setChildren(this.box, element("div", {}, this.chunks));
    this.build();
  }

  build() {
    const chunkAt = (y) => Math.floor(y / (ROW_HEIGHT * ROWS_PER_CHUNK));
    const { scrollTop, clientHeight } = this.box;
    const last = Math.min(chunkAt(scrollTop + 2 * clientHeight), this.chunks.length - 1);
    for (let chunk = chunkAt(Math.max(scrollTop - clientHeight, 0)); chunk <= last; ++chunk) {
      if (this.chunks[chunk].hasChildNodes()) continue;
      const first = chunk * ROWS_PER_CHUNK;
      const rows = this.rows.slice(first, first + ROWS_PER_CHUNK);
      this.chunks[chunk].append(...rows.map((row, offset) => this.rowNode(row, first + offset)));
    }
  }

  rowNode({ number, text, line }, index) {
    const node = element(
      "div",
      { class: line ? "row linked" : "row", role: "option", id: `${this.box.id}-${number}` },
      element(
        "span",
        { class: "margin" },
        this.cells(line),
        element("span", { class: "line-number" }, number > 0 && String(number)),
        element("span", { class: "flags" }),
      ),
      element("span", { class: "text" }, highlighted(printable(text), this.isPython)),
    );
    // A drag that selects text chooses nothing.
    if (line) {
      node.addEventListener("click", () => getSelection().isCollapsed && this.choose(index));
    }
    this.built.set(index, node);
    this.decorate(node, index);
    return node;
  }

  decorate(node, index) {
    const { line } = this.rows[index];
    if (!line) return;
    const sides = state.finding?.sides.filter((side) => side.line === line) ?? [];
    const badges = sides
      .slice(0, 3)
      .map(({ letter }) => element("span", { class: "badge" }, letter));
    node.setAttribute("aria-selected", line === state.line);
    node.classList.toggle("marked", sides.length > 0);
    setChildren(node.querySelector(".flags"), badges);
  }

  choose(index) {
    this.cursor = index;
    chooseLine(this.rows[index].line);
    this.box.setAttribute("aria-activedescendant", `${this.box.id}-${this.rows[index].number}`);
  }

  /** Up and down go to the next row that stands for a line. */
  stepOnKey(event) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    let index = state.line ? this.indexOf(state.line) : -1;
    index = index < 0 ? Math.floor(this.box.scrollTop / ROW_HEIGHT) : index + step;
    while (this.rows[index] && !this.rows[index].line) index += step;
    if (this.rows[index]) this.choose(index);
  }

  /** The row that was last chosen here, if it stands for the line. Else the first that does. */
  indexOf(line) {
    if (this.rows[this.cursor]?.line === line) return this.cursor;
    return this.rows.findIndex((row) => row.line === line);
  }

  /** Scrolls just this listing, to show all the lines if they fit, and else the first. */
  reveal(...lines) {
    const tops = lines.map((line) => this.indexOf(line) * ROW_HEIGHT).filter((top) => top >= 0);
    if (tops.length === 0) return;
    const { scrollTop, clientHeight } = this.box;
    const [top, bottom] = [Math.min(...tops), Math.max(...tops) + ROW_HEIGHT];
    if (top >= scrollTop && bottom <= scrollTop + clientHeight) return;
    const centred = (top + bottom - clientHeight) / 2;
    const target = clamp(centred, tops[0] + 2 * ROW_HEIGHT - clientHeight, tops[0] - ROW_HEIGHT);
    this.box.scrollTop = Math.round(target / ROW_HEIGHT) * ROW_HEIGHT;
    this.build();
  }
}
