"""The guide in docs/architecture.md is true: with its lines added, both cores run `sub`."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sm213.asm.isa import FORM
from sm213.sim.cores import CORES

ROOT = Path(__file__).parent.parent


@pytest.mark.skipif("sub" in FORM, reason="this tree has `sub` already")
def test_the_guide_adds_sub(tmp_path):
    for folder, place in (("sm213", "sm213"), ("hdl", "sm213/hdl"), ("asm", "sm213/asm")):
        shutil.copytree(ROOT / folder, tmp_path / place)
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    for hunk in re.search(r"```diff\n(.*?)```", page, re.DOTALL)[1].split("--- ")[1:]:
        name, *lines = hunk.splitlines(keepends=True)
        path = tmp_path / "sm213" / name.strip().removeprefix("sm213/")
        old = "".join(line[1:] for line in lines if line[0] == " ")
        text = path.read_text(encoding="utf-8")
        assert text.count(old) == 1, name
        path.write_text(text.replace(old, "".join(line[1:] for line in lines)), encoding="utf-8")

    def sm213(*words):
        command, env = [sys.executable, "-m", "sm213", *words], {"PYTHONPATH": str(tmp_path)}
        return subprocess.run(
            command, cwd=tmp_path, env=os.environ | env, capture_output=True, check=True
        )

    for lab, task in (("alu", "SUB gives d - s"), ("decoder", "5F, 68, 6A to 6E")):
        sm213("lab", "start", lab)
        assert task in " ".join((tmp_path / f"my_{lab}.py").read_text(encoding="utf-8").split())

    (tmp_path / "sub.s").write_text("ld $4, r0\n ld $9, r1\n sub r1, r0\n halt\n")
    for core in CORES:
        done = sm213("run", "sub.s", "--core", core, "--engine", "amaranth", "--check", "--json")
        assert json.loads(done.stdout)["registers"][:2] == [2**32 - 5, 9]
