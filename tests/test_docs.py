"""The README and docs/ are true: their commands and snippets run, and their links lead somewhere.

A page's fenced blocks run in order, in a scratch folder that has a copy of examples/.

- `sh` or no language: each line that starts with one of PROGRAMS must succeed, as must
  `echo WORDS | sm213 ...`. Other lines are not run.
- `console`: the same for lines that start with `$ `. What follows one must be its output (standard
  output, then standard error), in which `...` stands for anything.
- `python`: a block with an `import` must run. One without is an excerpt.
- Any other language, such as `text`, is not run.

A command is left out if its comment starts with `needs` or `slow` (`# needs a board`), or if it
builds for or talks to a board. `<!-- not run: why -->` on the line before a block skips it.
"""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import need_program

from sm213.asm.isa import FORMS
from sm213.machines import ENGINES, GATES_LIMIT, make_machine
from sm213.sim import runner
from sm213.sim.cores import CORES, multicycle_cycles
from sm213.sim.machine import Machine

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PROGRAMS = ("sm213", "iverilog", "vvp", "verilator")

FENCE = re.compile(r"^(<!-- not run\b[^\n]*\n)?```(\w*)\n(.*?)^```", re.M | re.S)
LEFT_OUT = re.compile(r"# (needs|slow)\b|^sm213 (test|build)\b| --port\b")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def read(page):
    return page.read_text(encoding="utf-8")


def steps(text):
    """Each thing to run: its words, its input, and the output shown (or None)."""
    for not_run, language, body in FENCE.findall(text):
        if not_run:
            continue
        if language == "python" and re.search(r"^(from \S+ )?import ", body, re.M):
            yield ["python", "-c", body], "", None
        shown = [(line, None) for line in body.splitlines() if language in ("", "sh")]
        if language == "console":
            shown = [part.split("\n", 1) for part in re.split(r"^\$ ", body, flags=re.M)[1:]]
        for line, output in shown:
            line = line.replace("python3 start.py", "sm213")
            echoed, line = re.fullmatch(r"(?:echo (.*?) \| )?(.*)", line).groups()
            if line.partition(" ")[0] in PROGRAMS and not LEFT_OUT.search(line):
                stdin = " ".join(shlex.split(echoed)) + "\n" if echoed else ""
                yield shlex.split(line, comments=True), stdin, output


def is_shown_by(output, shown):
    pattern = re.escape(shown).replace(re.escape("...\n"), ".*").replace(re.escape("..."), ".*")
    return re.fullmatch(pattern, re.sub(r"(?m)^Compiling the .*\n", "", output), re.S)


def test_the_convention():
    text = "```sh\nsm213 a # b\nsm213 c # slow\nls\n```\n<!-- not run: x -->\n```\nsm213 d\n```\n"
    text += "```console\n$ echo hi | sm213 e\nHI\n```\n```python\nexcerpt()\n```\n"
    assert list(steps(text)) == [(["sm213", "a"], "", None), (["sm213", "e"], "hi\n", "HI\n")]
    assert is_shown_by("a\nb\nc\n", "a\n...\nc\n") and not is_shown_by("a\nb\n", "a\n")


@pytest.mark.parametrize("page", [p for p in PAGES if any(steps(read(p)))], ids=lambda p: p.name)
def test_what_a_page_shows_runs(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    ours = {"python": [sys.executable], "sm213": [sys.executable, "-m", "sm213"]}
    for (name, *arguments), stdin, shown in steps(read(page)):
        command = [*(ours.get(name) or [need_program(name)]), *arguments]
        done = subprocess.run(
            command, input=stdin, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=300
        )
        output = done.stdout + done.stderr
        assert done.returncode == 0, f"{shlex.join(command)}\n{output}"
        assert shown is None or is_shown_by(output, shown), f"{shlex.join(command)}\n{output}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", read(page)), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub("`[^`\n]*`", "", FENCE.sub("", read(page)))
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_datapath_page_has_each_instructions_cycles():
    rows = re.findall(r"^\| (`.*?`) \|.*\| (\d) \|$", read(ROOT / "docs" / "datapath.md"), re.M)
    found = {text: int(cycles) for cell, cycles in rows for text in re.findall("`(.*?)`", cell)}
    assert found == {re.sub("[{}]", "", form.syntax): multicycle_cycles(form) for form in FORMS}


def test_the_limits_are_as_documented():
    text = read(ROOT / "docs" / "limits.md")
    for engine in ENGINES:
        limit = GATES_LIMIT  # that engine needs an extra, and its own tests hold it to this
        if engine != "gates":
            limit = make_machine(CORES["multicycle"], engine).default_limit
        assert re.search(rf"`{engine}` engine.*\| {limit:,} cycles", text)
    assert f"`--check` | {runner.CHECKED_LIMIT:,} cycles" in text
    assert f"`--trace` | {runner.RECORDED_LIMIT:,} cycles" in text
    assert (
        f"{Machine.default_calls:,} system calls, {runner.OUTPUT_LIMIT >> 20} MiB of output, "
        f"{runner.INPUT_LIMIT >> 20} MiB of input"
    ) in text
