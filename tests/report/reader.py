"""Uses a page as a person does: by what it shows, with the pointer and the keys."""

import re

# How many pixels of a canvas, within a box of the window, have a colour of the theme.
COUNT_PIXELS = """(canvas, [name, box]) => {
  const colour = getComputedStyle(canvas).getPropertyValue(`--${name}`);
  const wanted = [1, 3, 5].map((at) => parseInt(colour.substr(at, 2), 16));
  const own = canvas.getBoundingClientRect();
  const { x, y, width, height } = box ?? own;
  const copy = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  copy.drawImage(canvas, Math.round(own.x - x), Math.round(own.y - y));
  const { data } = copy.getImageData(0, 0, width, height);
  let count = 0;
  for (let at = 0; at < data.length; at += 4) {
    const isNear = (value, part) => Math.abs(data[at + part] - value) < 24;
    count += data[at + 3] > 0 && wanted.every(isNear);
  }
  return count;
}"""


def numbers_in(text):
    return [int(digits.replace(",", "")) for digits in re.findall(r"\b\d[\d,]*\b", text)]


class Reader:
    def __init__(self, page, report):
        self.page, self.report = page, report

    def __call__(self, selector):
        return self.page.locator(selector)

    def settle(self):
        """Waits until the canvases are painted."""
        frames = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
        self("html").evaluate(f"() => {frames}")

    def text(self, selector):
        return self(selector).inner_text()

    def texts(self, selector):
        return self(selector).all_text_contents()

    def table(self, card):
        """A card's rows, by their labels."""
        cells = "(rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent))"
        return {label: rest for label, _, *rest in self(f"{card} tr").evaluate_all(cells)}

    def range(self):
        return numbers_in(self.text("#range"))

    def row(self, number):
        return self(f"#source-lines-{number}")

    def chosen_lines(self, listing="#source-lines"):
        return [int(each) for each in self.texts(f"{listing} [aria-selected=true] .line-number")]

    def lane(self, pipe):
        """The box of the first lane of that pipe."""
        label = self(f".lane-label:has(b:text-is('{pipe}'))").first.bounding_box()
        return self("#lane-stage").bounding_box() | {"y": label["y"], "height": label["height"]}

    def point(self, box, cycle, down=0.4):
        start, end = self.range()
        x = box["x"] + box["width"] * (cycle - start) / (end - start)
        return x, box["y"] + box["height"] * down

    def tooltip_at(self, x, y):
        self.page.mouse.move(x, y)
        return self.text("#tooltip") if self("#tooltip").is_visible() else ""

    def drag(self, x, y, by):
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + by, y, steps=2)
        self.page.mouse.up()

    def pixels(self, colour, box=None, stage="#lane-stage"):
        self.settle()
        return self(f"{stage} canvas").first.evaluate(COUNT_PIXELS, [colour, box])
