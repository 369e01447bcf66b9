// Arithmetic that several views need, and how the page writes numbers.

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
export const sum = (items, measure) => items.reduce((total, item) => total + measure(item), 0);

/** The first item that measures most. Undefined if there is none. */
export function greatest(items, measure) {
  let best;
  for (const item of items) if (best === undefined || measure(item) > measure(best)) best = item;
  return best;
}

/** The first index below `count` at which `holds`, which must hold from there on. Else `count`. */
export function firstIndex(count, holds) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** "70,225". */
export const grouped = (value) => String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ",");
export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

export function percent(share) {
  return share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;
}

/** To three digits, and the prefix that goes with them. */
function scaled(value) {
  const rounded = Number(value.toPrecision(3));
  const power = clamp(Math.floor(Math.log10(rounded) / 3), 0, 5);
  return [Number((rounded / 1000 ** power).toPrecision(3)), " kMGTP"[power].trim()];
}

/** "70.2k". */
export const compact = (value) =>
  value < 9999.5 ? String(Math.round(value)) : scaled(value).join("");

/** "1.48 TB/s". */
export const withUnit = (value, unit) => `${scaled(value).join(" ")}${unit}`;

/** "96 B", "1.5 KiB", "192 KiB", as in the summary. */
export function bytesText(bytes) {
  for (const [unit, size] of Object.entries({ GiB: 2 ** 30, MiB: 2 ** 20, KiB: 2 ** 10 })) {
    if (bytes >= size) return `${(bytes / size).toFixed(bytes % size === 0 ? 0 : 1)} ${unit}`;
  }
  return `${bytes} B`;
}
