"""Replaces the generated sections of a Markdown page. A pair of marker comments delimits each section."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from .results import InputError

END_MARKER = "<!-- End of what is written. -->"


def format_begin_marker(command: str) -> str:
    return f"<!-- Written by {command}, up to the next comment. -->"


def replace_generated_sections(page: Path, command: str, sections: Sequence[str]) -> str:
    """Returns the text of `page`, with `sections` replacing the sections that `command` generated."""
    begin_marker = format_begin_marker(command)
    text, *chunks = page.read_text(encoding="utf-8").split(begin_marker)
    if len(chunks) != len(sections) or not all(END_MARKER in chunk for chunk in chunks):
        raise InputError(
            f"{page.name}: expected {len(sections)} section(s) between {begin_marker} and {END_MARKER}"
        )
    for section, chunk in zip(sections, chunks, strict=True):
        text += f"{begin_marker}\n\n{section}\n\n{chunk[chunk.index(END_MARKER) :]}"
    return text


def format_markdown_table(
    key_headings: Sequence[str], value_headings: Sequence[str], rows: Iterable[Sequence[str]]
) -> str:
    """The key columns come first and are left-aligned. The value columns are right-aligned."""
    header, *lines = (f"| {' | '.join(cells)} |" for cells in ([*key_headings, *value_headings], *rows))
    return "\n".join([header, "|" + "---|" * len(key_headings) + "--:|" * len(value_headings), *lines])
