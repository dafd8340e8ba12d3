"""`sm213 debug`: the official simulator's scripts, our own commands, the prompt and a board."""

import cProfile
import io
import os
import pstats
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import sm213
from sm213.cli import main
from sm213.debugger.commands import Commands
from sm213.debugger.language import RULES, parse
from sm213.debugger.motion import Limits, Terminal
from sm213.debugger.prompt import completions
from sm213.sim.cores import CORES

ROOT = Path(__file__).parent.parent
OFFICIAL = ROOT / "tb" / "conformance" / "debugger"
SUM = OFFICIAL / "sum.s"
UPPERCASE = ROOT / "examples" / "uppercase.s"
every_core = pytest.mark.parametrize("core", CORES)
posix = pytest.mark.skipif(os.name == "nt", reason="Windows has no pseudo-terminals")


@pytest.fixture
def debug(tmp_path, capsys, monkeypatch):
    """Pipes in commands. It gives the status, the lines that are not echoes, and the notes."""

    def debug(program, commands, *options):
        if isinstance(program, str):
            (tmp_path / "p.s").write_text(program)
            program = tmp_path / "p.s"
        data = commands.replace("; ", "\n").encode() if isinstance(commands, str) else commands
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        status = main(["debug", *map(str, filter(None, [program, *options]))])
        out, err = capsys.readouterr()
        lines = [line.rstrip() for line in out.splitlines()[1:] if not line.startswith("(sm) ")]
        return status, lines, re.sub(r"(?m)^Compiling the .*\n", "", err)

    return debug


@every_core
@pytest.mark.parametrize("way", ["script", "pipe"])
def test_the_official_transcript(core, way, capsys, monkeypatch):
    options = ["--script", str(OFFICIAL / "script.txt")]
    if way == "pipe":
        monkeypatch.chdir(OFFICIAL)
        data, options = (OFFICIAL / "script.txt").read_bytes(), []
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert main(["debug", "--core", core, *options]) == 1
    official = (OFFICIAL / "transcript.txt").read_text().splitlines()
    assert capsys.readouterr().out.splitlines()[1:] == official[1:]


#: Commands for sum.s, and what Simple Machine 2.7 prints for them.
RECORDED = {
    "a %r0==1": ["XXX ASSERTION FAILURE: %r0 == 0x0 != 0x1"],
    "a values == 4+*values": ["XXX ASSERTION FAILURE: *(0x1000) == 0x5 != 0x9"],
    'a values + 8 == values "x"': ["XXX ASSERTION FAILURE (x): *(0x1008) == 0xa != 0x1000"],
    "a 4096 == 010": ["XXX ASSERTION FAILURE: *(0x1000) == 0x5 != 0xa"],
    "a start+4 == 0X1": ["XXX ASSERTION FAILURE: *(0x104) == 0x10000100 != 0x1"],
    "a total == 0x1ffffffff": ["XXX ASSERTION FAILURE: *(0x100c) == 0x0 != 0xffffffff"],
    'a 0x1001 == 3 "x"; a total+4 == 0': ["XXX ASSERTION FAILURE: Address out of bounds."] * 2,
    "m 0x2000 = 7; a 0x2000 == 7; e 0x2000": ["00002000:                   .long 0x7"],
    'a "g"; a %r1 == 2': ["XXX ASSERTION FAILURE (g): %r1 == 0x0 != 0x2"],
    'a "g"; %r5=7; l sum.s; a %r5==1': ["XXX ASSERTION FAILURE: %r5 == 0x7 != 0x1"],
    "%r7=0xfffffffb; e %r6:5": ["%r6:  0x0         0", "%r7:  0xfffffffb  -5"],
    "e/x start:14": [
        "00000100: 00-- 00001000",
        "00000106: 01-- 00000003",
        "0000010c: 02-- 00000000",
    ],
    "e/x values:5; e/x 0x1002": ["00001000: 00000005", "00001004: fffffffe", "00001000: 00000005"],
    "m start = 7; e start+2": [
        "00000100:  start:           ld   $0x71000, r0        # r0 = &values"
    ],
    "e 0x118:10": [
        "00000118:                   bgt  r1, loop",
        "0000011a:                   ld   $total, r0",
        "00000120:                   st   r2, 0x0(r0)",
    ],
    "b x loop; b x start; b a total; b r %r3; i break": [
        "BREAK INSTRUCTION    0x100",
        "                     0x112",
        "      MEMORY_READ    0x100c",
        "      MEMORY_WRITE   0x100c",
        "      REGISTER_READ  %r3",
    ],
    "b r %r3; r": ["Break rd %r3=0xa=10       :  00000118:                   bgt  r1, loop"],
    "t r values+4; r": [
        "Trace rd mem[0x1004]=.long 0xfffffffe=fffffffe:  00000116:                   add  r3, r2",
        "HALT instruction executed.",
    ],
    "g 0x106; trace prog; b x loop; r": [
        "00000106:                   ld   $0x3, r1            # r1 = count",
        "0000010c:                   ld   $0x0, r2",
        "Break ins 0x112           :  00000112:  loop:            dec  r1",
    ],
    "g 0x1000; r": ["Invalid address issued."],
}


@pytest.mark.parametrize("commands", RECORDED)
def test_as_the_official_simulator(commands, debug, monkeypatch):
    monkeypatch.chdir(OFFICIAL)
    assert debug(SUM, commands)[1] == RECORDED[commands]


def test_load_keeps_other_memory_and_restart_does_not(debug, tmp_path):
    (other := tmp_path / "two  words.s").write_text("ld $0x1000, r0\nld (r0), r1\nhalt")
    commands = f'load "{other}"; run; assert r1 == 5; restart; run; assert r1 == 0'
    assert debug(SUM, commands)[0] == 0


def test_load_knows_the_home_folder(debug, monkeypatch):
    simulation = sm213.debug(SUM).target  # made first, as the cache is in the home folder
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(OFFICIAL))
    monkeypatch.setattr("sm213.cli.debug.Simulation", lambda *_: simulation)
    assert debug(None, "load ~/sum.s; run")[0] == 0


def test_the_end_of_c_says_what_main_returned(debug, tmp_path):
    (program := tmp_path / "p.c").write_text("int main(void) { return 42; }")
    status, lines, err = debug(program, "run")
    assert (status, lines) == (0, ["HALT instruction executed."]) and "42" in err


def test_removing_what_was_not_set_is_noted(debug):
    assert debug(SUM, "b loop; nobreak start; nobreak loop") == (0, [], "Nothing was set there.\n")


def test_a_minus_sign_from_a_handout(debug):
    status, lines, _ = debug(SUM, "r1 = \u20135; assert r1 == \u22125; print r1")
    assert (status, lines) == (0, ["r1 = 0xfffffffb (-5)"])


def test_printing_a_label_shows_its_word_too(debug):
    _, lines, _ = debug("halt\n.pos 0x10\na: .long 7", "print a; print *a")
    assert lines == ["a = 0x10 (16), which holds 0x7 (7)", "*a = 0x7 (7)"]


def test_a_script_as_people_save_it(debug, tmp_path):
    text = '\ufeff# sums\r\n\r\n\trun  # all\r\nassert  “sum”\r\nassert r2==-1   "#1"\r\n'
    (script := tmp_path / "script").write_bytes(text.encode())
    failure = "XXX ASSERTION FAILURE (sum - #1): %r2 == 0xd != 0xffffffff"
    expected = 1, ["HALT instruction executed.", failure], ""
    assert debug(SUM, "", "--script", script) == debug(SUM, text) == expected


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("frobnicate", "is not a command"),
        ("continue", "write `run`"),
        ("x values", "write `examine ADDRESS`"),
        ("RUN", "write `run`"),
        ("r2", "write `examine r2`"),
        ("total = 3", "write `m total = 3`"),
        ("set r2 = 3", "write `rN = VALUE` or `m ADDRESS = VALUE`"),
        ("break total", "is data; to stop when it is written: `break w total`"),
        ("goto cycle 1,000", "cycles 0 to 0, not 1,000"),
        ("m total = 100,200,300", "write `m ADDRESS = VALUE`"),
        ("r9 = 1", "r0 to r7"),
        ("assert r1 = 3", "`assert rN == VALUE"),
        ("goto nowhere", "has no label `nowhere`"),
        ("m values+1 = 0", "not a multiple of 4"),
        ("m 0x100000 = 0", "outside memory"),
        ("break x 0x101", "odd address"),
        ("break 999", "no code on line 999"),
        ("signals nothing", "no signal `nothing`"),
        ("goto cycle 5", "cycles 0 to 0"),
        ("backtrace", "needs a C program"),
        ("i loop -", "not supported"),
        (r'input "\q"', "not an escape"),
        ("e " + "1+" * 3000, "longer than the limit"),
    ],
)
def test_a_bad_command_is_explained_and_the_script_goes_on(command, cause, debug):
    status, lines, err = debug(SUM, f"\n{command}\nrun")
    assert (status, lines) == (2, ["HALT instruction executed."])
    assert err.startswith("<stdin>:2: error: ") and cause in err


def test_what_cannot_be_checked_fails(debug):
    status, lines, _ = debug(SUM, "assert lost == 1")
    assert status == 1 and re.match("XXX ASSERTION FAILURE: .* has no label `lost`", lines[0])
    assert debug(None, "run")[::2] == (
        2,
        "<stdin>:1: error: no program is loaded; start with `load FILE`\n",
    )
    assert "not a line of UTF-8" in debug(SUM, "run".encode("utf-16"))[2]


def test_each_usage_is_understood_and_documented():
    manual = (ROOT / "docs" / "debug.md").read_text(encoding="utf-8")
    examples = {"ADDRESS": "*a+4", "VALUE": "-1", "COUNT": "2", "rN": "r1", "N": "2", "LINE": "3"}
    for rule in RULES:
        line = re.sub(r"\[|\]|\|[a-z|]+", "", rule.usage)
        line = re.sub(r"r?[A-Z]+", lambda word: examples.get(word[0], "word"), line)
        command = parse(line)
        assert command.action == rule.action and hasattr(Commands, f"do_{rule.action}")
        assert f"`{rule.usage}`".replace("|", r"\|") in manual


@every_core
def test_going_back_repeats_no_output(core, debug):
    commands = r'input "hello\n"; input ""; run; back run; run; assert output == "HELLO\n"'
    status, lines, _ = debug(UPPERCASE, commands, "--core", core)
    assert status == 0 and lines.count("HELLO") == 1


def test_a_halt_is_met_again_though_the_pc_was_set_after_it(debug):
    status, lines, _ = debug(SUM, "run; goto start; run; back run; run; run")
    assert status == 0 and lines.count("HALT instruction executed.") == 4


def test_a_program_reads_the_lines_after_run_or_a_file(debug, tmp_path):
    assert debug(UPPERCASE, "run; abc")[1] == ["ABC", "HALT instruction executed."]
    (data := tmp_path / "input").write_text("xyz")
    status, lines, _ = debug(UPPERCASE, 'run; a output == "X"', "--input", data)
    assert status == 1 and lines[0] == "XYZ"
    assert lines[2] == "XXX ASSERTION FAILURE: output == 'XYZ' != 'X'"


def test_cycles_show_signals(debug):
    _, lines, _ = debug(SUM, "step 5; cycle 2; back cycle; signals state alu.result")
    shown = "\n".join(lines)
    assert re.search(
        r"In cycle 17:\n +instruction +add r3, r2\n +control_unit +state=EXECUTE", shown
    )
    assert "source=ALU" in shown and "write_value=0xa" in shown and "\n  bus " in shown
    assert lines[-3:] == [
        "In cycle 16:",
        "  control_unit    state=DECODE",
        "  alu             result=0xa",
    ]


@every_core
def test_faults_and_limits(core, debug):
    status, lines, err = debug("ld $1, r0\nld (r0), r1", "run; back; r0 = 4; step", "--core", core)
    assert (status, lines[0]) == (1, "Invalid address issued.") and "not a multiple of 4" in err
    assert len(lines) == 3 and lines[2].startswith("00000008:")
    status, _, err = debug("a: br a", "run", "--max-cycles", "1000", "--core", core)
    assert status == 1 and "limit of 1,000 cycles" in err
    status, _, err = debug("ld $-1, r1\nld $1, r2\nsys $1", "step 9", "--core", core)
    assert status == 1 and "buffer at 0xffffffff" in err


#: Commands that are given once for each of a program's stores, in a first and a second round.
REPEATED = {
    "lines": ("break {line}", "run"),
    "watchpoints": ("break w w{n}", "run; back; step"),
    "traces": ("trace a w{n}; break x s{n}", "run; nobreak x s{n}"),
    "edits": ("m w{n} = 1", "step; back"),
}


@pytest.mark.parametrize("rounds", REPEATED.values(), ids=REPEATED)
def test_a_longer_script_costs_no_more_for_each_command(rounds, debug):
    def python_calls(size):
        code = "".join(f"ld $w{n}, r1\ns{n}: st r1, (r1)\n" for n in range(size))
        data = "".join(f"w{n}: .long 0\n" for n in range(size))
        lines = (part.format(n=n, line=2 * n + 2) for part in rounds for n in range(size))
        with cProfile.Profile() as profile:
            assert debug(f"{code}halt\n.pos 0x8000\n{data}", "\n".join(lines))[0] == 0
        return pstats.Stats(profile).total_calls

    python_calls(1)  # imports and caches
    assert python_calls(400) < 5.5 * python_calls(100)


@every_core
def test_a_watchpoint_knows_the_old_value_when_stepping_by_cycles(core, debug):
    program = "ld $a, r0\nst r0, (r0)\nhalt\n.pos 0x20\na: .long 3"
    _, _, err = debug(program, "break w a" + "; cycle" * 7, "--core", core)
    assert err == "a was 3 and is now 32\n"


def test_source_text_cannot_command_the_terminal(debug):
    assert "\x1b" not in "".join(debug("halt # \x1b[2J", 'where; a r0 == 1 "\x1b[2J"')[1])


def test_completion():
    commands = Commands(sm213.debug(SUM), Terminal(), Limits(1, 1, 1, 1, ""), sm213.read_program)
    assert completions(commands, "", "ba") == ["back", "backtrace"]
    assert completions(commands, "nobreak x ", "lo") == ["loop"]
    assert completions(commands, "i ", "c") == ["cpu"]
    assert completions(commands, "signals ", "alu.r") == ["alu.result"]
    assert completions(commands, "load ", f"{OFFICIAL}/su") == [f"{OFFICIAL}/sum.s"]


@posix
def test_the_prompt(tmp_path):
    import select

    (program := tmp_path / "p.s").write_text("inc r1\ninc r1\nhalt\nforever: br forever")
    near, far = os.openpty()
    process = subprocess.Popen(
        [sys.executable, "-m", "sm213", "debug", program, "--max-cycles", "1e15"],
        stdin=far,
        stdout=far,
        stderr=far,
        env=os.environ | {"XDG_STATE_HOME": str(tmp_path), "TERM": "xterm"},
    )

    def answers(keys, pattern):
        os.write(near, keys)
        seen = b""
        while not re.search(pattern, seen, re.S):
            assert select.select([near], [], [], 60)[0], seen
            seen += os.read(near, 4096)

    try:
        answers(b"", rb"\(sm\) ")
        answers(b"ste\t\n", rb"00000002:.*\(sm\) ")
        answers(b"\n", rb"00000004:.*\(sm\) ")  # an empty line steps again
        answers(b"\x1b[A\n", rb"00000006:.*\(sm\) ")  # the up arrow
        answers(b"run\n", b"past the `halt`.*Running: at cycle")
        process.send_signal(signal.SIGINT)
        answers(b"", rb"Interrupted.*forever:.*\(sm\) ")
        os.write(near, b"quit\n")
        assert process.wait(60) == 0
    finally:
        process.kill()
        os.close(near)
        os.close(far)


@posix
@every_core
def test_on_a_board(core, debug):
    from simulated_board import SimulatedBoard
    from test_board_port import executable

    commands = "m values = 6; b x loop; r; nobreak x loop; b w total; r; s; a total == 1; back"
    board = SimulatedBoard(executable(core))
    try:
        status, lines, err = debug(SUM, commands, "--port", board.port)
    finally:
        board.unplug()
    assert lines == debug(SUM, commands)[1][:5] and len(lines) == 5
    assert status == 2 and "a board only runs whole instructions forwards" in err


@every_core
def test_next_steps_over_a_recursive_call_in_assembly(debug, core):
    inner_call = 27  # `j triangle`, first reached with n = 4
    commands = (
        f"break {inner_call}; run; clear break; next; assert r0 == 6; next 5; assert r0 == 10"
    )
    status, lines, _ = debug(ROOT / "examples" / "recursion.s", commands, "--core", core)
    assert status == 0 and "j    0x0(r6)" in lines[-1]
