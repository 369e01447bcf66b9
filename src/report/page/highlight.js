// Colours one line of C++, Python or MLIR. It is a guess from that line alone, and drops no text.

import { element } from "./dom.js";

const KEYWORDS =
  "and auto break const constexpr continue def elif else extern for from func.func if import in " +
  "lambda module not or return scf.for scf.if scf.while scf.yield template using void while with";

const tokenPattern = (comment) =>
  new RegExp(
    [
      `(?<comment>${comment})`,
      String.raw`(?<literal>"(?:[^"\\]|\\.)*"|(?<![\w%.])\d[\w.]*)`,
      String.raw`(?<![\w%!.])(?<keyword>${KEYWORDS.replaceAll(" ", "|")})(?![\w.])`,
      String.raw`(?<![\w%!#])(?<call>pto\.\w+|(?!ins\(|outs\()[A-Za-z_]\w*(?=\())`,
    ].join("|"),
    "g",
  );

const PYTHON_TOKENS = tokenPattern("#.*");
const OTHER_TOKENS = tokenPattern(String.raw`//.*|/\*.*?\*/`);

export function highlighted(line, isPython) {
  const parts = [];
  let done = 0;
  for (const match of line.matchAll(isPython ? PYTHON_TOKENS : OTHER_TOKENS)) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name] !== undefined);
    parts.push(line.slice(done, match.index), element("span", { class: kind }, match[0]));
    done = match.index + match[0].length;
  }
  return [...parts, line.slice(done)];
}
