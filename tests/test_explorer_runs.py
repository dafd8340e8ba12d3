"""What the explorer's server says of a run, held against `sm213.run` and the program's source."""

from collections import Counter

import pytest
from vcdvcd import VCDVCD

import sm213
from sm213 import gates
from sm213.explorer import answers, bench, gate_views
from sm213.explorer.documents import examples_folder
from sm213.extras import require
from sm213.programs import program_from_text
from sm213.sim.cores import CORES

each_core = pytest.mark.parametrize("core", CORES)
ENDLESS = "loop: inc r1\nbr loop\n"


def example(name):
    return (examples_folder() / name).read_text(encoding="utf-8")


def registers(state):
    return [register["value"] for register in state["registers"]]


def output(state):
    return "".join(piece["text"] for piece in state["console"] if piece["kind"] == "output")


@each_core
def test_each_example_ends_as_it_does_on_the_command_line(served, core):
    names = [d["name"] for d in served.ask("hello")["documents"]]
    assert {"array_sum.s", "structs.c", "scratch.c"} <= set(names)
    view = {"datapath": True, "waves": 20, "stages": 20}
    for key in served.library.documents:
        found = served.ask("open", document=key)
        served.load(found["text"], found["name"], core, view=view)
        for typed in ("3 + 4\n", *[""] * 5):
            served.ask("feed", input=typed)
        state = served.move("run", view=view)
        result = sm213.run(
            program_from_text(found["text"], found["name"]), core=core, stdin="3 + 4\n"
        )
        assert (state["cycle"], registers(state)) == (result.cycles, list(result.registers)), key
        assert output(state) == result.stdout.decode() and state["ends"], key


@each_core
def test_steps_go_back_as_they_went_forwards(served, core):
    def seen(state):
        return state["cycle"], registers(state), state["here"], state["datapath"]

    view = {"datapath": True}
    for unit in ("cycle", "instruction", "line"):
        served.load(example("structs.c"), "p.c", core)
        states = [seen(served.move(unit, view=view)) for _ in range(8)]
        assert len({state[0] for state in states}) == 8
        assert [seen(served.move(f"{unit}-back", view=view)) for _ in range(7)] == states[-2::-1]


def test_changes_breakpoints_watches_and_edits(served):
    served.load(example("static_array.s"))
    state = served.move("run", points={"lines": [12]})
    assert (state["status"]["kind"], state["here"]["text"]) == ("break", "add r1, r3")
    assert state["registers"][2] == {"value": 0x1004, "meaning": "&table", "was": 0}
    served.ask("edit", register=3, value="index-1")
    state = served.move("run", points={"words": [0x100C]})
    assert state["status"]["text"] == "table+8 was 0 and is now 0x1001."
    changed = [row["name"] for row in state["memory"]["rows"] if row["was"] is not None]
    assert changed == ["table+8"]
    assert served.move("run-back", points={"addresses": [0x108]})["pc"] == 0x108
    assert "no label" in served.ask("edit", 400, register=0, value="nowhere")["error"]


def test_memory_follows_a_write_far_into_an_array(served):
    served.load("ld $a+4000, r0\nst r0, (r0)\nhalt\n.pos 0x1000\na: .long 0, 5000")
    rows = served.move("run")["memory"]["rows"]
    assert [row["name"] for row in rows if row["was"] is not None] == ["a+4000"]
    last = served.move(view={"memory": 0xFFFFF})["memory"]
    assert ([row["address"] for row in last["rows"]], last["next"]) == ([0xFFFFC], None)


def test_c_data_has_its_names_and_its_padding(served):
    rows = served.load(example("structs.c"), "p.c")["memory"]["rows"]
    assert [(row["name"], row["meaning"], row["padding"]) for row in rows[4:]] == [
        ("plum.grade", "'A'", [1, 2, 3]),
        ("plum.price", "25", []),
        ("plum.count", "4", [2, 3]),
        ("plum.next", "&pear", []),
    ]


def test_a_long_stack_says_what_it_leaves_out_and_a_halt_leaves_no_frame(served):
    served.load("int main(void) {\nint a[100];\na[99] = 1;\nreturn a[0];\n}", "p.c")
    stack = served.move("run", points={"lines": [4]})["stack"]
    (frame,) = stack["frames"]
    assert stack["next"] == frame["rows"][-1]["address"] + 4
    assert frame["variables"][0].endswith("…")
    assert served.move("run")["stack"] == {"frames": [], "next": None}


def test_a_problem_in_a_header_is_not_put_on_a_line_of_the_program(served):
    text = "int puts;\n#include <stdio.h>\nint main(void) {}"
    (problem,) = served.ask("load", text=text, name="p.c", core="multicycle")["problems"]
    assert problem["line"] == 0 and problem["message"].startswith("In <stdio.h>: ")


def test_each_line_can_have_a_breakpoint(served):
    served.load("nop\n" * 1000 + "halt")
    state = served.move("run", points={"lines": list(range(500, 1000))})
    assert state["here"]["line"] == 500


def test_the_pipelines_reason_to_stop_is_named(served):
    served.load("halt", core="pipelined")
    waves = served.move("run", view={"waves": 9, "signals": ["stop"]})["waves"]
    assert "HALT" in [text for _, _, text in waves["lanes"][0]["runs"]]


def test_code_that_was_overwritten_or_lies_in_data_is_shown_as_it_is_now(served):
    served.load("ld $0x6301f000, r0\nld $x, r1\nst r0, (r1)\nnop\nx: dec r1\nhalt")
    assert served.move("run", points={"lines": [5]})["here"]["text"] == "inc r1"
    served.load("j x\n.pos 0x40\nx: .long 0x6301f000")
    assert [row["text"] for row in served.move("instruction")["listing"][:2]] == ["inc r1", "halt"]


@each_core
@pytest.mark.parametrize(
    "text",
    ["j 0x101", "j 0x7ffffff0", "ld $3, r5\nld (r5), r0", "j x\n.pos 8\nx: .long 0x50000000"],
)
def test_a_fault_is_explained_and_can_be_left_backwards(served, core, text):
    view = {"datapath": True, "waves": 9, "stages": 9}
    served.load(text, core=core)
    state = served.move("run", view=view)
    expected = sm213.run(program_from_text(text, "p.s"), core=core)
    assert state["status"] == {"kind": "fault", "text": expected.message}
    assert served.move("instruction")["cycle"] == state["cycle"]
    assert served.move("instruction-back", view=view)["status"]["kind"] == "ready"


def test_a_program_waits_for_input_and_its_output_is_not_repeated(served):
    served.load(example("uppercase.s"))
    assert served.move("run")["status"]["kind"] == "input"
    served.ask("feed", input="hi\n")
    state = served.move("more")
    assert [piece["text"] for piece in state["console"]] == ["hi\n", "HI\n"]
    assert output(served.move("go", cycle=0)) == ""
    assert output(served.move("run")) == "HI\n"
    served.ask("feed", input="")
    assert served.move("more")["status"]["kind"] == "halt"


def test_an_endless_run_comes_in_slices_and_meets_a_limit(served, monkeypatch):
    monkeypatch.setattr(bench, "SLICE_SECONDS", 0)
    monkeypatch.setattr(bench, "MOST_CYCLES", 2_000_000)
    served.load(ENDLESS)
    assert served.move("cycle")["cycle"] == 1
    state = served.ask("move", how="run")["state"]
    assert state["status"]["kind"] == "running" and 1 < state["cycle"] < 1_000_000
    assert served.move("pause")["cycle"] == served.move("more")["cycle"] == state["cycle"]
    for _ in range(2):
        state = served.move("run")
        assert state["status"]["kind"] == "limit" and 1_999_990 < state["cycle"] <= 2_000_000
    assert "looping between p.s:1" in state["status"]["text"]
    vcd = served.ask("vcd")
    assert vcd["last"] - vcd["first"] == answers.MOST_VCD_CYCLES


def test_a_flood_of_output_is_bounded(served):
    served.load("ld $0x80000, r2\nloop: ld $1, r0\nsys $1\nbr loop")
    state = served.move("run")
    assert "MiB of output" in state["status"]["text"] and len(output(state)) <= 16 << 10


def test_tabs_have_their_own_runs_and_only_a_few_are_kept(served):
    for tab in range(answers.MOST_TABS + 1):
        served.load(f"ld ${tab}, r0\nhalt", tab=str(tab))
    served.ask("move", 410, tab="0")
    assert [registers(served.move("run", tab=tab))[0] for tab in "21"] == [2, 1]


def test_waveforms_and_the_vcd_show_the_run(served):
    served.load(example("static_array.s"))
    waves = served.move("run", view={"waves": 50, "signals": ["registers.r3", "none"]})["waves"]
    assert waves["lanes"][0]["runs"] == [[12, 0, "0"], [3, 40, "28"], [8, 42, "2a"]]
    changes = VCDVCD(vcd_string=served.ask("vcd")["text"])["sm213.registers.r3"].tv
    assert [int(value, 2) for _, value in changes] == [0, 40, 42]


@pytest.mark.parametrize("name", ["calls.s", "array_max.s", "jump_table.s", "hello.s"])
def test_the_pipeline_chart_agrees_with_the_hardwares_counters(served, name):
    served.load(example(name), core="pipelined")
    chart = served.move("run", view={"stages": 200})["stages"]
    result = sm213.run(examples_folder() / name, core="pipelined")
    assert Counter(each["why"] for each in chart["lost"]) == +Counter(result.lost_cycles)
    retired = 0
    for row in chart["rows"]:
        path = [cell["stage"][0] + cell["fate"] for cell in row["cells"] if cell["fate"] != "stall"]
        assert path in (["f", "e", "m"], ["f", "eflush"], ["fflush"]), row
        retired += path[-1] == "m"
    assert retired == result.instructions


def test_the_multicycle_chart_has_each_instructions_states(served):
    served.load(example("static_array.s"))
    rows = served.move("run", view={"stages": 30})["stages"]["rows"]
    paths = ["".join(cell["stage"][0] for cell in row["cells"]) for row in rows]
    assert paths == ["fde"] * 5 + ["fdse", "fde"] and rows[5]["text"] == "st r3, (r2, r1, 4)"


def test_without_the_gates_extra_the_rest_works(served, monkeypatch):
    monkeypatch.setattr(gate_views, "PATIENCE", None)
    monkeypatch.setattr(gates, "load", lambda *_: require("gates", "synthesis", "not_installed"))
    served.load(ENDLESS)
    state = served.move("instruction", view={"gates": {"block": "alu"}})
    assert "pip install" in state["gates"]["missing"] and registers(state)[1] == 1


def test_a_run_stops_at_a_null_pointer_but_not_at_a_deep_stack(served):
    deep = "int deep(int n) { int a[500]; a[0] = n; return n ? deep(n - 1) + a[0] : 0; }"
    served.load(f"int *p;\n{deep}\nint main(void) {{\ndeep(519);\np[1] = 5;\nreturn 0; }}", "p.c")
    status = served.move("run")["status"]
    assert "null or unset pointer at p.c:5" in status["text"] and "0x4," in status["text"]
    assert served.move("run")["status"]["kind"] == "halt"


def test_a_breakpoint_just_after_a_null_pointer_does_not_hide_it(served):
    served.load("int *p;\nint main(void) {\n*p = 5;\nreturn 0; }", "p.c")
    status = served.move("run", points={"lines": [4]})["status"]
    assert "null or unset pointer at p.c:3" in status["text"]
