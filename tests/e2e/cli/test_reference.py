"""The reference page and the man page say what the command does.

tests/unit/cli/ parses the page's examples.
"""

import json
import re
import subprocess

import pytest

from support.paths import BUILD, ROOT

PAGE = (ROOT / "docs/reference/command.md").read_text(encoding="utf-8")


def first_column(heading):
    """The words in code in the first column of the table under that heading."""
    section = PAGE.split(f"# {heading}\n")[1].split("\n#")[0]
    cells = re.findall(r"^\| (.*?) \|", section, re.MULTILINE)
    return re.findall(r"`(\w+)`", " ".join(cells))


def test_the_page_is_up_to_date():
    command = [
        BUILD / "src/cli/reference/print-reference",
        ROOT / "src/cli/reference/command.md.in",
    ]
    made = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    assert made == PAGE, "the page is stale: run scripts/command-reference"
    assert re.findall(r"@[A-Z_]+@", PAGE) == []


def test_the_page_has_each_json_key(check):
    assert first_column("JSON keys") == list(json.loads(check([], "--format", "json").stdout))


def test_the_page_has_each_variable_that_the_library_reads():
    source = (ROOT / "src/engine/settings.c").read_text(encoding="utf-8")
    variables = set(re.findall(r'"([A-Z]+_[A-Z_]+)"', source))
    assert "GUESTIP_URI" in variables
    assert variables <= set(first_column("Environment"))


def test_the_man_page_has_each_option_and_no_markdown(guestip):
    page = BUILD / "docs/man/guestip.1"
    if not page.exists():
        pytest.skip("needs a build with scdoc")
    text = page.read_text(encoding="utf-8").replace("\\-", "-")
    assert all(name in text for name in re.findall(r"--[a-z0-9-]+", guestip("--help").stdout))
    assert not re.search(r"`|\]\(|\|---|<!--|###", text)
