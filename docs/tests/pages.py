"""The Markdown pages of the repository, parsed as CommonMark with GitHub's tables and heading anchors."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.anchors import anchors_plugin

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@dataclass(frozen=True)
class CodeBlock:
    """A fenced code block. Its info string is `LANGUAGE [FILE]`."""

    language: str
    file: str
    text: str


@cache
def parse_page(page: Path) -> list[Token]:
    parser = MarkdownIt("commonmark").enable("table").use(anchors_plugin, max_level=6)
    return parser.parse(page.read_text(encoding="utf-8"))


def find_code_blocks(page: Path, *languages: str) -> list[CodeBlock]:
    fences = (
        (*token.info.partition(" ")[::2], token.content)
        for token in parse_page(page)
        if token.type == "fence"
    )
    return [CodeBlock(*fence) for fence in fences if fence[0] in languages]


def find_links(page: Path) -> list[str]:
    inline_tokens = (child for token in parse_page(page) for child in token.children or [])
    return [
        str(child.attrs[name]) for child in inline_tokens for name in ("href", "src") if name in child.attrs
    ]


def find_anchors(page: Path) -> set[str]:
    return {str(token.attrs["id"]) for token in parse_page(page) if token.type == "heading_open"}


def parametrize_by_page(*languages: str) -> pytest.MarkDecorator:
    """Runs a test on each page with a code block in one of `languages`, or on all pages if it is empty."""
    pages = [page for page in PAGES if not languages or find_code_blocks(page, *languages)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.relative_to(ROOT).as_posix())
