"""The cache of compiled designs."""

import ast
import os
import subprocess
import sys
from importlib import import_module
from importlib.util import resolve_name
from inspect import ismodule
from pathlib import Path

import pytest
from amaranth import Module, Signal

from sm213.engine import cache
from sm213.engine.build import build
from sm213.engine.compiled import Compiled
from sm213.engine.design import Design
from sm213.sim import result
from sm213.sim.cores import CORES
from sm213.sim.engines import ingredients_of


@pytest.fixture(scope="module")
def counters():
    """Compiled designs that count in steps of 1 and of 2."""

    def counter(step):
        m, count = Module(), Signal(8)
        m.d.sync += count.eq(count + step)
        return build(Design(m, {}, {"count": count}))

    return {step: counter(step) for step in (1, 2)}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SM213_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def use(counters):
    """Asks the cache for a counter, checks that it counts, and says whether it had to be built."""

    def use(ingredients, step=1):
        builds = []
        simulator = Compiled(cache.cached(ingredients, lambda: builds.append(1) or counters[step]))
        simulator.run(5)
        assert simulator.peek("count") == 5 * step
        return "built" if builds else "kept"

    return use


def test_an_entry_is_keyed_by_content(use):
    assert [use([b"a", b"b"]), use([b"a", b"b"])] == ["built", "kept"]
    assert [use([b"a", b"c"], 2), use([b"ab"], 2), use([b"b", b"a"], 2)] == ["built"] * 3
    assert use([b"a", b"b"]) == "kept"


def flipped(data, at):
    data = bytearray(data)
    data[at] ^= 4
    return data


DAMAGE = {
    "empty": lambda data: b"",
    "cut in the digest": lambda data: data[:10],
    "cut in half": lambda data: data[: len(data) // 2],
    "longer": lambda data: data + b"\0",
    "zeros": lambda data: bytes(len(data)),
    "a bit of the digest": lambda data: flipped(data, 0),
    "a bit of the header": lambda data: flipped(data, 40),
    "a bit of the code": lambda data: flipped(data, len(data) // 2),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_replaced(use, folder, damage):
    use([b"a"])
    (entry,) = folder.iterdir()
    entry.write_bytes(DAMAGE[damage](entry.read_bytes()))
    assert [use([b"a"]), use([b"a"])] == ["built", "kept"]


def test_another_designs_entry_under_this_name_is_not_run(use, folder):
    use([b"a"])
    (entry,) = folder.iterdir()
    use([b"b"], 2)
    (other,) = set(folder.iterdir()) - {entry}
    entry.write_bytes(other.read_bytes())
    assert use([b"a"]) == "built"


def test_a_folder_that_cannot_be_written_costs_only_time(use, folder):
    folder.write_text("a file is in the way, even for root")
    assert [use([b"a"]), use([b"a"])] == ["built", "built"]
    assert folder.read_text() == "a file is in the way, even for root"


def test_old_entries_go_and_other_files_stay(use, folder, monkeypatch):
    monkeypatch.setattr(cache, "KEPT", 1)
    use([b"old"])
    (old,) = folder.iterdir()
    (folder / "notes.txt").touch()
    for path in folder.iterdir():
        os.utime(path, (1, 1))
    assert [use([b"new"]), use([b"new"])] == ["built", "kept"]
    assert not old.exists()
    assert (folder / "notes.txt").exists()


RACER = """
import sys
from pathlib import Path
from sm213.engine.cache import cached
from sm213.engine.compiled import Compiled, Executable

def build():
    print("building", flush=True)
    sys.stdin.read()  # wait until all have found the cache empty
    return Executable.from_bytes(Path(sys.argv[1]).read_bytes())

simulator = Compiled(cached([b"a"], build))
simulator.run(5)
print(simulator.peek("count"))
"""


def test_parallel_first_runs_all_work_and_leave_one_good_entry(use, folder, counters, tmp_path):
    (tmp_path / "code").write_bytes(counters[1].to_bytes())
    command = [sys.executable, "-P", "-c", RACER, tmp_path / "code"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    racers = [subprocess.Popen(command, **pipes) for _ in range(4)]
    started = [racer.stdout.readline() for racer in racers]
    for racer in racers:
        racer.stdin.close()
    for racer in racers:
        with racer:
            assert (racer.stdout.read(), racer.wait()) == ("5\n", 0)
    assert started == ["building\n"] * 4
    assert len(list(folder.iterdir())) == 1
    assert use([b"a"]) == "kept"


#: What the hardware and its test bench import, but use only for messages, texts and files.
NOT_HARDWARE = {"sm213.asm.InputError", "sm213.asm.instruction_text", "sm213.files.replacing"}


def imported(module):
    """The full name of all that a module imports from the project, wherever in the file."""
    for node in ast.walk(ast.parse(Path(module.__file__).read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            source = "." * getattr(node, "level", 0) + (getattr(node, "module", None) or "")
            prefix = f"{resolve_name(source, module.__package__)}." if source else ""
            names = (prefix + alias.name for alias in node.names)
            yield from (name for name in names if name.startswith("sm213."))


def test_a_cores_key_has_each_file_that_decides_its_logic_and_not_the_summary():
    key = ingredients_of(CORES["pipelined"]) + cache.sources(Path(cache.__file__).parent)
    waiting, seen = ["sm213.sim.rig.rig", "sm213.engine.build.build"], set(NOT_HARDWARE)
    while waiting:
        if (name := waiting.pop()) not in seen:
            seen.add(name)
            module = import_module(name.rpartition(".")[0])
            if ismodule(inner := getattr(module, name.rpartition(".")[2])):
                module = inner
            assert Path(module.__file__).read_bytes() in key, name
            waiting += imported(module)
    assert "sm213.hdl.alu.Alu" in seen
    assert Path(result.__file__).read_bytes() not in key
