// A buffer's addresses as heights. A row's maximum may be a thousandth of its tile, so each stretch
// between two tiles' edges gets a few pixels of its own, beside its share of the rest.

import { firstIndex } from "./numbers.js";

const LABEL_PIXELS = 13;
const MAX_EXTRA_PIXELS = 220;

export class AddressAxis {
  /** `ranges` have a `begin` and an `end`. `pixels` are shared out by size. */
  constructor(ranges, pixels) {
    this.edges = [...new Set(ranges.flatMap(({ begin, end }) => [begin, end]))].sort(
      (a, b) => a - b,
    );
    const { edges } = this;
    const extra = Math.min(LABEL_PIXELS, MAX_EXTRA_PIXELS / (edges.length - 1));
    const size = edges.at(-1) - edges[0];
    this.levels = edges.map((edge, index) => index * extra + (pixels * (edge - edges[0])) / size);
    this.height = Math.ceil(this.levels.at(-1)) + 1;
  }

  /** Only for an edge of one of the ranges. */
  y(address) {
    return Math.round(
      this.levels[firstIndex(this.edges.length, (at) => this.edges[at] >= address)],
    );
  }

  /** The top and the height. */
  box({ begin, end }) {
    const top = this.y(begin);
    return [top, Math.max(this.y(end) - top, 1)];
  }

  /** As many edges as have room for a label. */
  ticks() {
    let last = -Infinity;
    return this.edges.filter((_, index) => {
      if (this.levels[index] - last < LABEL_PIXELS) return false;
      last = this.levels[index];
      return true;
    });
  }
}
