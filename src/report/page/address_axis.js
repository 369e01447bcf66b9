// A buffer's addresses as heights. A row's maximum may be a thousandth of its tile, so each tile
// gets a few pixels of its own at its start, beside its share of the rest.

const LABEL_PIXELS = 14;
const MAX_EXTRA_PIXELS = 220;

export class AddressAxis {
  /** `ranges` have a `begin` and an `end`, and share out `pixels`. Tiles begin at `starts`. */
  constructor(ranges, starts, pixels) {
    const edges = [...new Set(ranges.flatMap(({ begin, end }) => [begin, end]))];
    edges.sort((a, b) => a - b);
    const extra = Math.min(LABEL_PIXELS, MAX_EXTRA_PIXELS / starts.size);
    const size = edges.at(-1) - edges[0];
    let added = 0;
    this.levels = new Map();
    for (const edge of edges) {
      this.levels.set(edge, Math.round(added + (pixels * (edge - edges[0])) / size));
      if (starts.has(edge)) added += extra;
    }
    this.starts = edges.filter((edge) => starts.has(edge));
    this.height = Math.ceil(added + pixels) + 1;
  }

  /** Only for an edge of one of the ranges. */
  y(address) {
    return this.levels.get(address);
  }

  /** The top and the height. */
  box({ begin, end }) {
    const top = this.y(begin);
    return [top, Math.max(this.y(end) - top, 1)];
  }

  /** As many starts as have room for a label. */
  ticks() {
    let last = -Infinity;
    return this.starts.filter((start) => {
      if (this.y(start) - last < LABEL_PIXELS) return false;
      last = this.y(start);
      return true;
    });
  }
}
