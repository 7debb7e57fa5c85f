"""Tables in the docs match the program, and generated tables are in the right sections."""

import os
import re
import subprocess

import pytest

from pages import ROOT


def read_section(page, heading):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return text.split(f"# {heading}\n")[1].split("\n#")[0]


def test_configs_page_lists_every_axis():
    help_text = subprocess.check_output([os.environ["SEGKIT_PROGRAM"], "help"], encoding="utf-8")
    options = re.findall(r"^  --(\S+) LIST", help_text, re.MULTILINE)
    keys = re.findall(r"^\| `(\w+)` \|", read_section("configs.md", "Keys of a sweep"), re.MULTILINE)
    assert keys[keys.index("workloads") :] == options[options.index("workloads") :]


@pytest.mark.parametrize(
    ("page", "heading", "column"),
    [
        ("1-memory-floor.md", "Why it loses", "Bytes read per item"),
        ("8-measuring.md", "Say which size", "Kernel"),
        ("8-measuring.md", "Say which workloads", "Geometric mean"),
    ],
)
def test_lessons_with_several_tables_have_each_in_its_section(page, heading, column):
    assert f"| {column} |" in read_section(f"lessons/{page}", heading)
