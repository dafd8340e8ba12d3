"""How a run ends, and what it says: faults, limits, system calls, traces and windows."""

import io
from pathlib import Path

import pytest
from vcdvcd import VCDVCD

import sm213
from sm213.asm.isa import FORMS, MEMORY_BYTES, Stop, form_of
from sm213.machines import ENGINES, make_machine
from sm213.sim import diagnosis, runner
from sm213.sim.cores import CORES
from sm213.sim.streams import Streams

STATIC_ARRAY = Path(__file__).parent.parent / "examples" / "static_array.s"
END = MEMORY_BYTES
FAILED = 0xFFFFFFFF

LOOPS = {
    "plain": "nop; nop; loop: inc r0; nop; br loop",
    "printing": "ld $0x100, r1; ld $2, r2; loop: ld $1, r0; sys $1; br loop",
    "reading": "ld $0x1000, r1; ld $2, r2; loop: ld $0, r0; sys $0; br loop",
}


def program(lines):
    """Instructions parted by `;`, from line 2 of p.s."""
    return sm213.assemble(".pos 0x100\n" + lines.replace(";", "\n"), "p.s")


def run(lines, **options):
    return sm213.run(program(lines), **options)


@pytest.mark.parametrize(
    ("lines", "stop", "words"),
    [
        ("halt", "halt", "Halted at p.s:2\n     2 | halt"),
        ("ld $2, r0; ld (r0), r1", "bad-address", "`ld (r0), r1` used 0x2, which is not a multi"),
        ("ld $-4, r0; st r0, (r0)", "bad-address", "used 0xfffffffc, which is outside memory"),
        ("ld $3, r0; j (r0)", "bad-address", "the instruction at 0x3 is at an odd address"),
        ("j 0x200000; nop", "bad-address", "ends at 0xfffff\nCheck the jump"),
        ("j x; x: .long 0x50000000", "illegal-instruction", "no instruction starts with 5000"),
        ("j x; x: .long 0x61800000", "illegal-instruction", "6180 names a register above r7"),
        ("j x; x: .long 0xf1030000", "illegal-instruction", "there is no system call 3"),
        ("ld $1, r0; ld $-1, r1; ld $9, r2; sys $1", "bad-address", "9-byte buffer at 0xffffffff"),
    ],
)
@pytest.mark.parametrize("engine", ["compiled", "model"])
def test_a_stop_is_explained(lines, stop, words, engine):
    result = run(lines, engine=engine)
    assert result.stop == stop
    assert words in result.message
    assert "probably missing" not in result.message


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("deca r5; st r6, (r5); halt", "r5 starts at 0"),
        ("ld $a, r0; ld 4(r0), r1; halt; a: .long 5, 2", "The data at p.s:5 is not aligned"),
        ("j f; halt; f: j (r6)", "nothing at 0x0. If `j (r6)` led there"),
        ("ld $x, r0; ld $0x50000000, r1; st r1, (r0); nop; x: nop; halt", "overwritten its own"),
    ],
)
def test_a_usual_slip_is_named(lines, words):
    assert words in run(lines, max_cycles=1000).message


@pytest.mark.parametrize("lines", ["ld $2, r5; ld (r5), r1", "ld $a+1, r0; ld (r0), r1"])
def test_a_wrong_pointer_is_not_blamed_on_a_slip(lines):
    assert run(f"{lines}; halt; .pos 0x200; a: .long 1").message.endswith("not a multiple of 4")


@pytest.mark.parametrize("arguments", ["12", [12]])
def test_arguments_must_be_a_list_of_strings(arguments):
    with pytest.raises(sm213.InputError, match="list of strings"):
        sm213.run(STATIC_ARRAY.with_name("hanoi.c"), arguments=arguments)
    with pytest.raises(sm213.InputError, match="list of strings"):
        sm213.program_from_text("int main(void) {}", "p.c", arguments=arguments)


def test_source_text_is_not_taken_for_a_files_name():
    with pytest.raises(sm213.InputError, match="pass it to `assemble`"):
        sm213.run("inc r0\nhalt")


def run_c(text):
    return sm213.run(sm213.program_from_text(text, "p.c"))


def test_a_c_array_that_overflows_into_the_code_is_named():
    result = run_c("int main(void) { int a[3]; for (int i = 0; i < 9; i++) a[i] = 0x50005000; }")
    assert "past the end of an array" in result.message or "overflowed" in result.message


def test_a_fault_in_the_c_library_names_the_line_and_the_calls():
    text = "#include <string.h>\nint f(char *s) {\nreturn strlen(s); }\n"
    message = run_c(text + "int main(void) { return f((char *)0x7000000); }").message
    assert message.startswith("Bad address at p.c:3") and "in main, at p.c:4" in message


def test_every_illegal_head_gets_its_true_cause():
    for head in (head for head in range(1 << 16) if form_of(head) is None):
        digits = f"{head:04X}"
        known = any(
            all(
                want == got
                for want, got in zip(form.encoding, digits, strict=False)
                if want.isalnum() and not want.islower()
            )
            for form in FORMS
        )
        cause = "system call" if digits[:2] == "F1" else "register" if known else "no instruction"
        assert cause in diagnosis._why_illegal(head), digits


def test_a_fault_that_only_the_hardware_has_points_to_check():
    machine, halts = make_machine(CORES["multicycle"], "model"), program("halt")
    machine.load(halts)
    machine.run(10)
    assert "try --check" in diagnosis.stopped(Stop.BAD_ADDRESS, machine, halts)


@pytest.mark.parametrize(
    "lines",
    [
        "nop; inc r1",
        "nop; inc r1; .long 0x50000000",
        "nop; inc r1; .pos 0x1000; .long 5, 3; .long 0xf0000000",
        "gpc $6, r6; j f; .pos 0x20; f: j (r6)",
    ],
)
@pytest.mark.parametrize("engine", [engine for engine in ENGINES if engine != "gates"])
def test_a_missing_halt_is_named(lines, engine):
    result = run(lines, engine=engine, max_cycles=60 if engine == "amaranth" else None)
    assert "`halt` is probably missing after the instruction at p.s:3" in result.message


@pytest.mark.parametrize("loop", LOOPS)
@pytest.mark.parametrize("engine", [engine for engine in ENGINES if engine != "gates"])
def test_an_endless_program_meets_its_engines_limit(loop, engine):
    machine = make_machine(CORES["multicycle"], engine)
    machine.default_limit = 100
    result = runner.run_on(
        machine, program(LOOPS[loop]), Streams(b"", None, None), runner.Options()
    )
    assert (result.stop, result.cycles) == ("limit", 100)
    assert "looping between p.s:4 (`loop`) and p.s:6" in result.message
    assert "--max-cycles 1000." in result.message
    assert ("input had ended" in result.message) == (loop == "reading")


@pytest.mark.parametrize("loop", LOOPS)
@pytest.mark.parametrize("mode", ["check", "trace", "vcd", "wide window"])
def test_slower_modes_have_lower_limits(loop, mode, monkeypatch, tmp_path):
    monkeypatch.setattr(runner, "CHECKED_LIMIT" if mode == "check" else "RECORDED_LIMIT", 300)
    options = {
        "check": {"check": True},
        "trace": {"trace": io.StringIO()},
        "vcd": {"vcd": tmp_path / "w.vcd"},
        "wide window": {"vcd": tmp_path / "w.vcd", "window": range(10**9)},
    }[mode]
    result = run(LOOPS[loop], **options)
    assert (result.stop, result.cycles) == ("limit", 300)
    assert run(LOOPS[loop], max_cycles=400, **options).cycles == 400


@pytest.mark.parametrize(
    ("limit", "loop", "words"),
    [
        ("machine.Machine.default_calls", "printing", "50 system calls"),
        ("runner.OUTPUT_LIMIT", "printing", "of output"),
        ("runner.INPUT_LIMIT", "reading", "of input"),
    ],
)
def test_input_and_output_have_default_limits(limit, loop, words, monkeypatch):
    monkeypatch.setattr(f"sm213.sim.{limit}", 50)
    streams = {"stdin": bytes(9999), "stdout": io.BytesIO()}
    result = run(LOOPS[loop], **streams)
    assert result.stop == "limit" and result.cycles < 500
    assert words in result.message and "--max-cycles" in result.message
    assert run(LOOPS[loop], max_cycles=2000, **streams).cycles == 2000


def test_output_that_is_kept_is_always_limited(monkeypatch):
    monkeypatch.setattr(runner, "OUTPUT_LIMIT", 50)
    assert len(run(LOOPS["printing"], max_cycles=10**6).stdout) == 52


def test_a_limit_near_the_end_says_so_unless_that_depends_on_input():
    assert "only 2 instructions to go" in run("nop; nop; halt", max_cycles=3).message
    copy = "ld $0x1000, r1; ld $1, r2; loop: ld $0, r0; sys $0; bgt r0, loop; halt"
    message = run(copy, stdin=bytes(999), max_cycles=50).message
    assert "looping" in message and "to go" not in message


# Each row is what the official simulator does.
@pytest.mark.parametrize(
    ("call", "arguments", "stdin", "answer"),
    [
        (0, (5, 0x1000, 0), b"abc", 0),
        (1, (5, 0x1000, 0), b"", 0),
        (0, (0, 2 * END, 0), b"abc", 0),
        (1, (1, 2 * END, 0), b"", 0),
        (2, (2 * END, 0, 0), b"", 0),
        (2, (0x1000, -1, 0), b"", FAILED),
        (2, (2 * END, 4, 0), b"", "bad-address"),
        (0, (0, END - 4, 100), b"ab", 2),
        (0, (0, END - 4, 4), b"abcd", 4),
        (0, (0, END - 4, 100), b"abcdefgh", "bad-address"),
        (0, (0, 0x1000, 2 * END), b"ab", 2),
        (0, (0, 2 * END, 4), b"", FAILED),
        (0, (5, 2 * END, 4), b"ab", FAILED),
        (1, (2, 0x1000, 2), b"", FAILED),
        (1, (5, 2 * END, 4), b"", "bad-address"),
        (1, (1, 2 * END, -1), b"", FAILED),
        (1, (1, END - 4, 4), b"", 4),
        (1, (1, END - 4, 5), b"", "bad-address"),
    ],
)
def test_corners_of_system_calls(call, arguments, stdin, answer):
    loads = "".join(f"ld ${value}, r{n};" for n, value in enumerate(arguments))
    result = run(f"{loads} sys ${call}; halt", stdin=stdin, check=True)
    assert (result.registers[0] if result.stop == "halt" else result.stop) == answer
    assert result.stderr == (b"<<<WOULD EXECUTE >>>\n" if (call, answer) == (2, 0) else b"")
    assert result.stop == "halt" or not result.memory


@pytest.mark.parametrize(
    ("window", "times", "note"),
    [
        (range(5, 8), (50, 70), "cycles 5 to 7"),
        (range(20, 10**30), (200, 220), "cycles 20 to 21"),
        (range(500, 600), (220, 220), "ended before cycle 500"),
    ],
)
def test_a_window_limits_the_waveform_and_not_the_run(window, times, note, tmp_path):
    result = sm213.run(STATIC_ARRAY, vcd=tmp_path / "w.vcd", window=window)
    assert (result.stop, result.word("table", 2)) == ("halt", 42)
    edges = [
        time for time, level in VCDVCD(str(tmp_path / "w.vcd"))["sm213.clk"].tv if level == "1"
    ]
    assert (edges[0], edges[-1]) == times
    assert note in result.summary()


def test_the_save_file_finds_its_waveform_from_any_folder(tmp_path):
    sm213.run(STATIC_ARRAY, vcd=tmp_path / "w.vcd")
    layout = (tmp_path / "w.gtkw").read_text(encoding="utf-8")
    assert '[dumpfile] "w.vcd"' in layout and '[savefile] "w.gtkw"' in layout


def test_the_summary_counts_the_changes_that_it_leaves_out():
    fill = "ld $40, r0; ld $0x1000, r1; loop: st r0, (r1, r0, 4); dec r0; bgt r0, loop; halt"
    assert "and 8 more" in run(fill).summary()


def test_json_has_one_character_for_each_byte():
    data = bytes(range(256)) * 300
    echo = "ld $0x1000, r1; ld $99999, r2; sys $0; mov r0, r2; ld $1, r0; sys $1; halt"
    assert run(echo, stdin=data).to_json()["stdout"].encode("latin-1") == data
    assert run(echo, stdin="é").stdout == "é".encode()


@pytest.mark.parametrize(
    "options",
    [
        {"core": "none"},
        {"engine": "none"},
        {"max_cycles": 0},
        {"window": range(5, 5)},
        {"window": range(0, 9, 2)},
        {"engine": "model", "check": True},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(sm213.InputError):
        run("halt", **options)
