// Colours one line of C++, Python or MLIR. It is a guess from that line alone, and drops no text.

import { element } from "./dom.js";

const tokenPattern = (comment, keywords) =>
  new RegExp(
    [
      `(?<comment>${comment})`,
      String.raw`(?<literal>"(?:[^"\\]|\\.)*"|(?<![\w%.])\d[\w.]*)`,
      String.raw`(?<![\w%!.])(?<keyword>${keywords.replaceAll(" ", "|")})(?![\w.])`,
      String.raw`(?<![\w%!#])(?<call>pto\.\w+|(?!ins\(|outs\()[A-Za-z_]\w*(?=\())`,
    ].join("|"),
    "g",
  );

const PYTHON_TOKENS = tokenPattern(
  "#.*",
  "and def elif else for from if import in lambda not or return while with",
);
const OTHER_TOKENS = tokenPattern(
  String.raw`//.*|/\*.*?\*/`,
  "auto const constexpr else for func.func if return scf.for scf.if scf.while template void while",
);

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
