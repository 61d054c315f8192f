"""The examples in the README and in docs/."""

import re
import shlex
import subprocess
from pathlib import Path

from typer.testing import CliRunner

from pipeline.cli.commands import app
from tests.helpers import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    """The fenced blocks in one language."""
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def pages_with(language):
    return [page for page in PAGES if blocks(page, language)]


def commands(page):
    """Each command with what it should print. On the way, files are written and edited as shown."""
    text = page.read_text(encoding="utf-8")
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.M | re.S):
        if language == "console":
            yield from re.findall(r"^\$ (.*)\n((?:[^$].*\n|\n)*?)(?=^\$ |\Z)", block, re.M)
        elif language == "python" and (name := re.match(r"# (\S+\.py)\n", block)):
            Path(name[1]).write_text(block, encoding="utf-8")
        elif language == "diff":
            _apply(block)


def _apply(diff):
    header, hunks = diff.split("\n", 1)
    path = Path(header.removeprefix("--- "))
    for hunk in hunks.split("@@\n"):
        lines, text = hunk.splitlines(keepends=True), path.read_text(encoding="utf-8")
        old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
        assert text.count(old) == 1
        path.write_text(text.replace(old, new), encoding="utf-8")


def output_of(command):
    """What a command prints, but for its progress."""
    program, *words = shlex.split(command)
    if program != "pipeline":
        return subprocess.check_output(command, shell=True, text=True)
    printed = CliRunner().invoke(app, words, catch_exceptions=False).output
    timed = r"Compiling for this machine.*|.* was played (at|in) .*"
    return re.sub(
        rf"(?m)^({timed}|(Solved|Exploring|Sizing|Finding|Following|Looking|Played).*\.\.\.)\n",
        "",
        printed,
    )
