"""Checks that each C++ listing in the manual stands in a compiled example, and that links resolve."""

import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LISTING = re.compile(r"^ *// \[([\w-]+)\]\n(.*?)^ *// \[/\1\]", re.MULTILINE | re.DOTALL)
BLOCK = re.compile(r"^```cpp\n(.*?)^```", re.MULTILINE | re.DOTALL)
CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
LINK = re.compile(r"\]\(([^):#]+)(?:#[^)]*)?\)")


def problems() -> Iterator[str]:
    listings = {
        textwrap.dedent(code)
        for source in ROOT.glob("examples/listings/*")
        for _, code in LISTING.findall(source.read_text())
    }
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]:
        name, text = page.relative_to(ROOT), page.read_text()
        for block in BLOCK.findall(text):
            if block not in listings:
                yield f"{name}: not in examples/listings: {block.splitlines()[0]}"
        for target in LINK.findall(CODE.sub("", text)):
            if not (page.parent / target).exists():
                yield f"{name}: broken link: {target}"


if __name__ == "__main__":
    sys.exit("\n".join(problems()) or None)
