"""Debugging and grading C: lines, functions, variables and the call stack."""

import pytest

import sm213
from sm213.debugger.commands import Commands
from sm213.debugger.language import parse
from sm213.debugger.motion import Limits, Terminal
from sm213.grading.submission import Grader, read_script
from sm213.programs import program_from_text
from sm213.sim.cores import CORES

SOURCE = """\
struct node { int value; struct node *next; };
struct node last = {2, 0}, first = {1, &last};
int squares[4], result;
char *name = "list";

int sum(struct node *list) {
    if (!list)
        return 0;
    int rest = sum(list->next);
    return list->value + rest;
}

int main(void) {
    for (int i = 0; i < 4; i++)
        squares[i] = i * i;
    result = sum(&first);
    result += squares[3];
    return 0;
}
"""
PROGRAM = program_from_text(SOURCE, "list.c")


@pytest.fixture(params=CORES)
def do(request):
    """Carries out commands, and gives what the last one says."""
    said = []
    session, limits = sm213.debug(PROGRAM, core=request.param), Limits(10**6, 99, 99, 99, "")
    commands = Commands(session, Terminal(said.append), limits, read=lambda name: PROGRAM)

    def do(*lines):
        for line in lines:
            said.clear()
            commands.execute(parse(line))
        return list(said)

    return do


def line_of(said):
    (line,) = (text for text in said if text.startswith("list.c:"))
    return int(line.split(":")[1])


def test_lines_forwards_and_backwards(do):
    assert line_of(do("break 16", "run")) == 16
    lines = [7, 9, 7, 9, 7, 8, 10, 10, 17, 18]
    assert [line_of(do("line")) for _ in lines] == lines
    assert do("line") == ["HALT instruction executed.", "The program has ended."]
    with pytest.raises(sm213.InputError, match="has ended"):
        do("run")
    assert [line_of(do("back line")) for _ in range(11)] == [*reversed(lines), 16]


def test_next_and_finish_pass_over_recursion(do):
    assert line_of(do("break list.c:9", "run", "clear break", "next")) == 10
    assert do("print rest") == ["rest = 2"]
    assert line_of(do("finish")) == 16
    assert line_of(do("next")) == 17 and do("print result") == ["result = 3"]
    assert line_of(do("restart", "break 16", "run", "next")) == 17


def test_the_call_stack(do):
    first, last = (do(f"print &{name}")[0].split()[-1] for name in ("first", "last"))
    stack = do("break sum", "run", "run", "run", "backtrace")
    assert stack[0].startswith("#0  sum(list = NULL) at list.c:")
    assert stack[1:] == [
        f"#1  sum(list = {last}) at list.c:9",
        f"#2  sum(list = {first}) at list.c:9",
        "#3  main() at list.c:16",
    ]
    assert do("back run", "info locals") == [f"list = {last}"]


def test_expressions(do):
    do("break sum", "run")
    for expression, value in {
        "squares": "{0, 1, 4, 9}",
        "squares[list->value + 1] - 5": "-1",
        "*(squares + 3)": "9",
        "*first.next": "{value = 2, next = NULL}",
        "(&first)->next->value": "2",
        "name[1]": "105 'i'",
    }.items():
        assert do(f"print {expression}") == [f"{expression} = {value}"]
    for expression, cause in {
        "i": "no variable `i`",
        "last.next->value": "NULL",
        "first.size": "no field `size`",
        "*result": "not a pointer",
        "squares[1": "ends too soon",
        "result * 2": "not expected",
        "(" * 300: "more than 200 parts",
    }.items():
        with pytest.raises(sm213.InputError, match=cause):
            do(f"print {expression}")


def test_a_watchpoint_names_the_line(do):
    assert line_of(do("break w squares+8", "run")) in (14, 15)
    assert do("print squares") == ["squares = {0, 1, 4, 0}"]


def test_a_local_variable_is_told_from_a_label(do):
    with pytest.raises(sm213.InputError, match="`print &list` gives its address"):
        do("break sum", "run", "break w list")


def test_no_function_is_running_once_the_program_has_ended(do):
    assert do("run", "info locals") == ["No local variables here."]
    assert not any("sum(" in line for line in do("backtrace"))


def test_grading_c(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "script").write_text("m first = 10\nrun\nassert result == 21")
    files = {"list.c": SOURCE, "copy.c": '#include "list.c"\n', "bad.c": "int main( {"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    grader = Grader(read_script(tmp_path / "script"), CORES["multicycle"])
    assert [grader.grade(name).status for name in files] == ["passed", "error", "error"]


@pytest.mark.parametrize("guarded", [True, False], ids=["prompt", "script"])
def test_only_the_prompt_stops_at_a_null_pointer(guarded):
    session = sm213.debug(program_from_text("int *p;\nint main(void) {\nreturn *p; }", "p.c"))
    notes = []
    commands = Commands(session, Terminal(note=notes.append), Limits(999, 9, 9, 9, ""), read=None)
    commands.motion.guards_null = guarded
    commands.execute(parse("run"))
    assert (session.halted, "unset pointer at p.c:3" in notes[0]) == (not guarded, guarded)


def test_a_null_pointer_hides_no_breakpoint():
    session = sm213.debug(
        program_from_text("int *p;\nint main(void) {\n*p = 1;\nreturn 0; }", "p.c")
    )
    said = []
    commands = Commands(session, Terminal(say=said.append), Limits(999, 9, 9, 9, ""), read=None)
    commands.motion.guards_null = True
    for line in ("break 4", "run"):
        commands.execute(parse(line))
    assert commands.motion.null_pointer and said[0].startswith("Break ins")
