"""Rewrites docs/cpp-reference.md: the public headers without bodies, macros and private parts."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from generated_page import PROJECT, refresh

HEADERS = PROJECT / "include/tilewright"
# In the order of reading. The others follow.
FIRST = ["values", "memory", "math", "tiles", "control", "local", "kernel", "device", "buffer"]

TOKEN = re.compile(r'//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\])*"|\w+|::|\s+|.')
SCOPE = re.compile(r"(?:template <.*>\s+(?:requires .*\s+)?)?(namespace|class|struct) ")
BEFORE_BODY = re.compile(r"(\)|const|noexcept|override|= \[\])\s*$")
WHERE = re.compile(r"(?:,\s*)?(?:detail::)?(?:Where|std::source_location) where =\s*[\w:]+\(\)")
HIDDEN = re.compile(
    r"^(namespace (\S+::)?(detail|runtime)|friend|static_assert|~|\W*;$)|(class|struct) \w+;$"
    r"|= delete;$|runtime::|detail::(RawView|Strided|Allocator|Tuner|Operand|SignatureOf)\b"
)


@dataclass
class Declaration:
    comment: str
    text: str
    twins: list[str] = field(default_factory=list)

    def name(self) -> str:
        found = re.search(r"(?!requires)\b\w+(?=\()", self.text)
        return found[0] if found else ""

    def takes_in(self, other: "Declaration") -> bool:
        """Lists a template that differs from this one only in its name."""
        renamed = other.text.replace(f" {other.name()}(", f" {self.name()}(")
        if other.comment or not self.text.startswith("template") or renamed != self.text:
            return False
        self.twins.append(other.name())
        return True

    def __str__(self) -> str:
        twins = f"// The same for {', '.join(self.twins)}.\n" if self.twins else ""
        return f"{self.comment}{twins}{self.text}"


def expanded(header: Path) -> str:
    """With its own macros expanded. A macro's comment goes to its first use."""
    text = re.sub(r"^#(include|pragma|define TILEWRIGHT_API).*", "", header.read_text(), flags=re.M)
    text = re.sub(r"^ *// (NOLINT|IWYU).*\n|  // .*", "", text, flags=re.M)
    for comment, macro in re.findall(r"((?:^//.*\n)+)#define (\w+)", text, flags=re.M):
        text = text.replace(comment, "").replace(f"\n{macro}(", f"\n{comment}{macro}(", 1)
    command = ["clang++", "-xc++", "-E", "-P", "-C", "-nostdinc", "-DTILEWRIGHT_API=", "-"]
    return subprocess.check_output(command, input=text, text=True)


def bracketed(tokens: Iterator[str], opening: str) -> str:
    """All up to the bracket that closes one that has just been read."""
    closing, text = {"(": ")", "{": "}"}[opening], opening
    for token in tokens:
        text += bracketed(tokens, token) if token in ("(", "{") else token
        if token == closing:
            break
    return text


def scope(head: str, kind: str, tokens: Iterator[str]) -> str:
    inside = declarations(tokens, is_public=kind != "class")
    if head.strip() == "namespace tw":
        return inside
    label, end = "public:\n" * (kind == "class"), ";" * (kind != "namespace")
    return f"{re.sub(': public detail::.*', '', head)}{{\n{label}{inside}\n}}{end}"


def declarations(tokens: Iterator[str], is_public: bool = True) -> str:
    """What a user may name, from here to the end of the scope."""
    kept: list[Declaration] = []
    comment = head = ""
    for token in tokens:
        if token == "}":
            break
        if token.startswith(("//", "/*")) or (token.isspace() and not head):
            comment += f"{token}\n" * (token.startswith("//") and not head)
            continue
        if token == ":" and head in ("public", "protected", "private"):
            is_public, comment, head = head == "public", "", ""
            continue

        if token == "{" and (kind := SCOPE.match(head)):
            text = scope(head, kind[1], tokens)
            head = re.sub(r": public.*", "", head)
        elif token == "{" and BEFORE_BODY.search(head):
            bracketed(tokens, token)
            text = head = re.sub(r"(?<=\))\s+: .*| = \[\] $", "", head, flags=re.S).rstrip() + ";"
        elif token == ";":
            text = head = head + ";"
        else:
            head += bracketed(tokens, token) if token in ("(", "{") else token
            continue

        new = Declaration(comment, WHERE.sub("", text))
        is_shown = is_public and not HIDDEN.search(WHERE.sub("", head))
        if is_shown and not any(earlier.takes_in(new) for earlier in kept[-2:]):
            kept.append(new)
        comment = head = ""
    return "".join("\n" * (1 + ("\n" in str(each))) + str(each) for each in kept).strip()


def section(header: Path) -> list[str]:
    about, text = re.split(r"^(?!//)", expanded(header).lstrip(), maxsplit=1, flags=re.M)
    code = re.sub(r"\b(inline |detail::)", "", declarations(iter(TOKEN.findall(text))))
    style = f"--style=file:{PROJECT / '.clang-format'}"
    code = subprocess.check_output(["clang-format", style], input=code, text=True).strip()
    # An indented line of the comment is an example, which the manual has too.
    prose = re.sub(r"^//(  .*\n| )?", "", about, flags=re.M).strip()
    prose = re.sub(r"docs/([\w-]+\.md)", r"[\1](\1)", prose)
    fenced = ["", "```cpp skip=synopsis", code, "```"] if code else []
    return ["", f"## {header.name}", "", prose, *fenced]


def render() -> list[str]:
    names = FIRST + sorted({header.stem for header in HEADERS.glob("*.h")} - set(FIRST))
    return [line for name in names for line in section(HEADERS / f"{name}.h")]


if __name__ == "__main__":
    refresh("cpp-reference.md", "include/tilewright", render)
