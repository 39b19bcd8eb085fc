"""Reads the examples in the manual's pages.

In a ```console block, a line that starts with "$ " is a command, and the lines after it are its
standard output and error. "..." there matches anything, a time such as 0:41 matches any time, and
runs of spaces are all alike. A ```sh block holds commands whose output is not shown.
"""

import re
from dataclasses import dataclass

from support.paths import ROOT

PAGES = sorted([ROOT / "README.md", ROOT / "CONTRIBUTING.md", *ROOT.glob("docs/**/*.md")])
TUTORIAL = ROOT / "docs/tutorial.md"


@dataclass(frozen=True)
class Block:
    """A fenced block of code. `place` is its page and line, such as "docs/rules.md:12"."""

    place: str
    language: str
    text: str

    def steps(self):
        """Each command, with the output that the page shows for it, or None if it shows none."""
        if self.language == "sh":
            return [(self.text, None)]
        assert self.text.startswith("$ "), f"{self.place}: a console block starts with '$ '"
        return re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", self.text, re.MULTILINE)


def blocks(page, *languages):
    """The page's blocks in those languages, in order."""
    text = page.read_text(encoding="utf-8")
    found = []
    for block in re.finditer(r"^```(\w*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        line = text.count("\n", 0, block.start()) + 1
        if block[1] in languages:
            found.append(Block(f"{page.relative_to(ROOT)}:{line}", block[1], block[2]))
    return found


def shows(expected, output):
    """Whether the output is what a console block shows."""
    parts = " ".join(expected.split()).split("...")
    pattern = ".*".join(re.escape(part.strip()) for part in parts)
    pattern = re.sub(r"\b0:\d\d\b", lambda _: r"\d:\d\d", pattern)
    return bool(re.fullmatch(pattern, " ".join(output.split())))
