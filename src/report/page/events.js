// Unpacks the lists of events that page_events.h describes, and searches them.

import { firstIndex } from "./numbers.js";

/** A table's rows, as objects. */
export function unpackTable({ columns, cells }) {
  const rows = [];
  for (let at = 0; at < cells.length; at += columns.length) {
    const row = {};
    for (let column = 0; column < columns.length; ++column) {
      row[columns[column]] = cells[at + column];
    }
    rows.push(row);
  }
  return rows;
}

/** Spans of time, in the order of their starts. They may overlap. */
export class Events {
  constructor(numbers, table) {
    this.numbers = numbers;
    this.table = table;
    this.length = numbers.length / 3;
    this.starts = new Float64Array(this.length);
    // The latest end so far, which can be bisected though the ends cannot.
    this.reach = new Float64Array(this.length);
    let [start, reach] = [0, 0];
    for (let index = 0; index < this.length; ++index) {
      this.starts[index] = start += numbers[3 * index + 1];
      this.reach[index] = reach = Math.max(reach, this.end(index));
    }
  }

  what(index) {
    return this.table[this.numbers[3 * index]];
  }

  start(index) {
    return this.starts[index];
  }

  end(index) {
    return this.starts[index] + this.numbers[3 * index + 2];
  }

  /** Calls `visit(index)` for each event that touches the time from `from` to `to`. */
  within(from, to, visit) {
    let index = firstIndex(this.length, (at) => this.reach[at] >= from);
    for (; index < this.length && this.starts[index] <= to; ++index) {
      if (this.end(index) >= from) visit(index);
    }
  }

  /** The index of the nearest event that `accepts` takes, at most `slack` away. Else -1. */
  nearest(time, slack, accepts = (_what, _index) => true) {
    let [best, least] = [-1, Infinity];
    this.within(time - slack, time + slack, (index) => {
      const distance = Math.max(this.start(index) - time, time - this.end(index), 0);
      if (distance < least && accepts(this.what(index), index)) [best, least] = [index, distance];
    });
    return best;
  }
}
