"""A chart of ratios as SVG text, small enough to keep in docs/."""

import math
from collections.abc import Mapping
from html import escape

COLOURS = ("#2b6cb0", "#dd8a2e")
LABELS, WIDTH, TOP, BAR = 290, 480, 50, 6


def bar_chart(title: str, series: Mapping[str, Mapping[str, float]]) -> str:
    """A bar from 1 to each value, on a logarithmic axis, so that losses point left."""
    labels = list(dict.fromkeys(label for values in series.values() for label in values))
    powers = [math.log2(value) for values in series.values() for value in values.values()]
    low, high = math.floor(min(-1, *powers)), math.ceil(max(1, *powers))
    pitch = max(BAR * len(series) + 4, 14)
    bottom = TOP + pitch * len(labels)

    def x_of(power: float) -> float:
        return round(LABELS + WIDTH * (power - low) / (high - low), 1)

    def text(x: float, y: float, words: str, anchor: str = "start", fill: str = "black") -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{fill}">{escape(words)}</text>'

    parts = ['<rect width="100%" height="100%" fill="white"/>', text(10, 18, title)]
    for power in range(low, high + 1):
        x, stroke = x_of(power), "black" if power == 0 else "#ccc"
        parts.append(f'<path d="M{x} {TOP - 4}V{bottom}" stroke="{stroke}"/>')
        parts.append(text(x, TOP - 8, f"{2**power:g}x", "middle"))
    for row, label in enumerate(labels):
        parts.append(text(LABELS - 8, TOP + pitch * row + 10, label, "end"))
    for index, (name, values) in enumerate(series.items()):
        colour = COLOURS[index % len(COLOURS)]
        parts.append(text(LABELS + WIDTH / 2 + 100 * index, 18, name, fill=colour))
        for label, value in values.items():
            y = TOP + pitch * labels.index(label) + BAR * (index + 0.5)
            line = f"M{x_of(0)} {y}H{x_of(math.log2(value))}"
            parts.append(f'<path d="{line}" stroke="{colour}" stroke-width="{BAR}"/>')
    size = f'width="{LABELS + WIDTH + 30}" height="{bottom + 10}"'
    font = 'font-family="sans-serif" font-size="11"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>'
    return "\n".join([head, *parts, "</svg>\n"])
