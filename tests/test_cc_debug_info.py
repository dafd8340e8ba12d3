"""The source map, the call stack and the variables are right at every instruction."""

from pathlib import Path

import pytest
from random_c import random_program

import sm213
from sm213.cc.debug_info import debug_info, format_value
from sm213.machines import make_machine
from sm213.sim.cores import CORES

MIXED = Path(__file__).parent / "c" / "mixed"
HALT, GPC_R6 = b"\xf0\x00", (b"\x6f\x16", b"\x6f\x36")

# The name of a variable such as k12 says what it holds, wherever it has a value.
VALUES = """\
int g7 = 7, g1000 = 1000;
int leaf(char k3, short k400) {
    int k403 = k3 + k400;
    return k403 / g7 * k3;
}
int deep(int n, int k9) {
    if (n == 0)
        return k9;
    int k10 = k9 + 1, room[40];
    room[n] = k10;
    return deep(n - 1, k10 - 1) + room[n];
}
int crowded(int k1) {
    int k2 = k1 + 1, k3 = k2 + 1, k4 = k3 + 1, k5 = k4 + 1, k6 = k5 + 1, k7 = k6 + 1, k8 = k7 + 1;
    char k9 = k8 + 1;
    return (k1 ^ k2) + (k3 | k4) + k5 * k6 + k7 + k8 + k9 + k1 + k2;
}
int main(void) {
    static int k5 = 5;
    int k1007 = g7 + g1000;
    unsigned char k200 = 200;
    for (int i = 0; i < 2; i++) {
        int k14 = g7 * 2;
        leaf(3, 400);
    }
    return deep(2, 9) + crowded(1) + k1007;
}
"""


def steps(program, most=20_000):
    """Before each instruction: the machine, the frames, and each call's return address and r5."""
    machine, calls, info = make_machine(CORES["multicycle"], "model"), [], debug_info(program)
    machine.load(program)
    calling = False
    for _ in range(most):
        data = program.item_at(machine.pc).data
        if data == HALT or data[0] == 0xF1:
            return
        yield machine, info.call_stack(machine.pc, machine.registers, machine.read), calls
        machine.run(10, step=True)
        if calling:
            calls.append((machine.registers[6], machine.registers[5]))
        elif calls and (machine.pc, machine.registers[5]) == calls[-1]:
            calls.pop()
        calling = data in GPC_R6


@pytest.mark.parametrize("name", ["values", "mixed", "random"])
def test_the_call_stack_is_the_calls_that_were_made(name):
    if name == "mixed":
        program = sm213.read_program(MIXED / "main.c", MIXED / "twice.s")
    else:
        program = sm213.program_from_text(VALUES if name == "values" else random_program(3), "t.c")
    deepest = 0
    for machine, frames, calls in steps(program):
        if calls:
            assert [frame.base for frame in frames] == [r5 for _, r5 in reversed(calls)]
            assert [frame.pc for frame in frames] == [machine.pc, *(pc for pc, _ in calls[:0:-1])]
            assert frames[-1].function.name == "main"
        deepest = max(deepest, len(frames))
    assert deepest >= 3


def test_a_variable_is_where_it_is_said_to_be():
    program = sm213.program_from_text(VALUES, "t.c")
    info, seen = debug_info(program), set()
    for machine, frames, _ in steps(program):
        for depth, frame in enumerate(frames):
            for variable in info.variables_at(frame.pc):
                if variable.name[0] == "k" and variable.location:
                    text = frame.value_text(variable, machine.read)
                    assert text.split()[0] == variable.name[1:], (frame, variable)
                    seen.add((frame.function.name, variable.name, depth > 0))
    assert {("main", name, True) for name in ("k5", "k1007", "k200", "k14")} <= seen
    assert {("crowded", f"k{n}", False) for n in range(1, 10)} <= seen
    assert {("deep", "k9", True), ("deep", "k10", True), ("leaf", "k403", False)} <= seen


def test_lines_are_reached_in_the_order_of_the_c():
    program = sm213.program_from_text(VALUES, "t.c")
    info = debug_info(program)
    lines = [info.line_at(m.pc).line for m, _, _ in steps(program) if m.pc in info.statements]
    in_main = [line for line in lines if line >= 18]
    assert in_main == [18, 20, 21, 22, 22, 23, 24, 22, 22, 23, 24, 22, 22, 26]
    starts = [info.line_at(at).line for at in info.statements]
    assert (starts.count(22), starts.count(25)) == (3, 0)
    (third,) = (at for at in info.statements if info.line_at(at).line == 3)
    assert info.line_at(third) == ("t.c", 3, "    int k403 = k3 + k400;")
    assert info.function_at(third) == info.function("leaf")
    assert debug_info(sm213.assemble("halt")) is None


def test_values_read_like_c():
    text = """enum e { A, B } e = B; char c = -1, s[8] = "a\\n"; char *p = s; int *null, big[999];
    struct { short x[2]; struct { unsigned u; } in; } r = {{-1, 2}, {-1}}; int main(void) { }"""
    program = sm213.program_from_text(text, "t.c")
    image = program.image() + bytes(1 << 20)
    shown = {
        name: format_value(type_, location.at, lambda at, size: image[at : at + size])
        for name, type_, _, location in debug_info(program).globals
    }
    assert shown.pop("big").endswith("0, ...}")
    assert shown == {
        "e": "B",
        "c": "-1 '\\377'",
        "s": '"a\\n"',
        "p": f'{program.labels["s"]:#x} "a\\n"',
        "null": "NULL",
        "r": "{x = {-1, 2}, in = {u = 4294967295}}",
    }
