"""Runs the Python listings of each page, in order."""

import re

import pytest
from support import ROOT

LISTING = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if LISTING.search(page.read_text())], ids=lambda page: page.name
)
def test_listings_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(LISTING.findall(page.read_text()))
    if "import torch" in code:
        pytest.importorskip("torch")
    exec(compile(code, page.name, "exec"), {})
