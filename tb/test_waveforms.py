"""Waveforms, read back with other people's readers.

After a change to the hardware, refresh the committed pair with: python tb/test_waveforms.py
"""

import re

import pytest
from harness import ROOT, WAVES, each_core, machine_for, run
from vcd.reader import TokenKind, tokenize
from vcdvcd import VCDVCD

from sm213.hdl.control_word import Source
from sm213.model.random_programs import random_program
from sm213.sim.cores import CORES

MULTICYCLE = CORES["multicycle"]
STATIC_ARRAY = (ROOT / "examples/static_array.s").read_text(encoding="utf-8")


def record(folder, core=MULTICYCLE, engine="compiled", source=STATIC_ARRAY, **options):
    folder.mkdir(exist_ok=True)
    vcd = folder / "static_array.vcd"
    return vcd, run(core, engine, source, vcd=vcd, **options)


def numbers(path):
    """For each numeric signal, a function from a cycle to its value then."""
    vcd = VCDVCD(str(path))
    return {
        name.removeprefix("sm213."): lambda cycle, s=vcd[name]: int(s[10 * cycle], 2)
        for name in vcd.signals
        if vcd[name].var_type != "string"
    }


def changes(path):
    """For each signal, text too, its value at each time at which it changes."""
    scopes, by_code, by_name, now = [], {}, {}, None
    with path.open("rb") as file:
        for kind, _, data in tokenize(file):
            if kind is TokenKind.SCOPE:
                scopes.append(data.ident)
            elif kind is TokenKind.UPSCOPE:
                scopes.pop()
            elif kind is TokenKind.VAR:
                by_name[".".join([*scopes[1:], data.reference])] = by_code.setdefault(
                    data.id_code, {}
                )
            elif kind is TokenKind.CHANGE_TIME:
                now = data
            elif kind.name.startswith("CHANGE_"):
                by_code[data.id_code][now] = data.value
    return by_name


def test_the_committed_waveform_is_current(tmp_path):
    vcd, _ = record(tmp_path)
    for fresh in (vcd, vcd.with_suffix(".gtkw")):
        if fresh.read_text() != (WAVES / fresh.name).read_text():
            pytest.fail(f"waves/{fresh.name} is out of date; run: python tb/test_waveforms.py")


@each_core
def test_a_waveform_shows_what_the_machine_did_in_each_cycle(core, tmp_path):
    vcd, result = record(tmp_path, core)
    wave = numbers(vcd)

    machine = machine_for(core, "compiled")
    machine.load(result.program)
    for cycle in range(1, result.cycles + 1):
        machine.run(1)
        assert [wave[f"registers.r{n}"](cycle) for n in range(8)] == machine.registers

    stores = [cycle for cycle in range(result.cycles) if wave["bus.write"](cycle)]
    stored = [(wave["bus.address"](cycle), wave["bus.write_data"](cycle)) for cycle in stores]
    assert stored == [(result.program.labels["table"] + 8, 42)]


def test_the_state_and_the_instruction_appear_as_text(tmp_path):
    wave = changes(record(tmp_path)[0])
    states = list(wave["control_unit.state_name"].values())
    three = ["FETCH", "DECODE", "EXECUTE"]
    assert states == [*three * 5, "FETCH", "DECODE", "STORE", "EXECUTE", *three, "STOPPED"]

    text = {time // 10: value.replace("\\040", " ") for time, value in wave["instruction"].items()}
    assert text[12] == "add r1, r3"
    assert text[15] == "st r3, (r2, r1, 4)"
    assert text[19] == "halt"


@each_core
def test_a_window_holds_those_cycles_and_no_others(core, tmp_path):
    whole = numbers(record(tmp_path / "whole", core)[0])
    vcd, _ = record(tmp_path / "window", core, window=range(4, 9))

    assert list(changes(vcd)["clk"])[::2] == [40, 50, 60, 70, 80]
    for name, value_in in numbers(vcd).items():
        assert list(map(value_in, range(4, 9))) == list(map(whole[name], range(4, 9))), name


@each_core
def test_both_simulators_give_the_same_waveform(core, tmp_path):
    """Only the short codes differ: the compiled engine knows which signals are the same wire."""
    source = random_program(3000, pieces=15, repeats=1)
    one, other = (record(tmp_path / e, core, e, source)[0] for e in ("amaranth", "compiled"))
    assert changes(one) == changes(other)
    assert one.with_suffix(".gtkw").read_text() == other.with_suffix(".gtkw").read_text()


@each_core
def test_the_layout_names_only_signals_that_are_there(core, tmp_path):
    vcd, _ = record(tmp_path, core)
    shown = set(re.findall(r"\bsm213\.([\w.]+)", vcd.with_suffix(".gtkw").read_text()))
    assert {"clk", "registers.r0", "bus.address"} <= shown <= set(changes(vcd))


@each_core
def test_the_result_group_shows_the_source_of_the_value_being_written(core, tmp_path):
    vcd, result = record(tmp_path, core, source="ld $8, r0\n inc r1\n shl $1, r0\n halt")
    group = vcd.with_suffix(".gtkw").read_text().split("-Result")[1]
    source, wave = re.search(r"sm213\.(\S+source)_name", group)[1], numbers(vcd)

    writes = filter(wave["register_file.write"], range(result.cycles))
    assert [Source(wave[source](cycle)).name for cycle in writes] == ["EXT", "ALU", "SHIFTER"]


if __name__ == "__main__":
    print("Wrote", record(WAVES)[0], "and its .gtkw")
