"""`sm213 grade`: a class with every kind of bad submission, in each kind of report."""

import codecs
import csv
import io
import itertools
import json
import multiprocessing
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

from sm213.cli import main
from sm213.grading import pool, reports
from sm213.grading.submission import Grader, read_script
from sm213.sim.cores import CORES

SCRIPT = """\
load "solution.s"
assert "double"
m n = 21
run
info reg
assert n == 42 "21"
load solution.s
trace prog
run
assert n == 2 "1"
quit
assert n == 999
"""
GOOD = "ld $n, r0\nld (r0), r1\nadd r1, r1\nst r1, (r0)\nhalt\n.pos 0x100\nn: .long 1\n"
DATA = "\n.pos 0x100\nn: .long 1\n"
WRITE = "a: ld $1, r0\nld ${}, r2\nsys $1\nbr a" + DATA
#: Each submission, its status, its problem, and a part of its reason.
CLASS = {
    "good.s": (GOOD, "passed", None, ""),
    "wrong.s": (GOOD.replace("add r1,", "inc"), "failed", None, ""),
    "typo.s": ("ad r1, r2" + DATA, "error", "bad-input", "typo.s:1:1: error"),
    "unlabelled.s": ("halt", "error", "bad-input", "has no label `n`"),
    "endless.s": ("a: br a" + DATA, "error", "limit", "20,000,000 cycles"),
    "flood.s": (WRITE.format(500_000), "error", "limit", "1 MiB of"),
    "drip.s": (WRITE.format(1), "error", "limit", "10,000 system calls"),
    "crash.s": (GOOD.replace("halt", "ld (r1), r1"), "error", "bad-address", "multiple of 4"),
    "binary.s": ("\0\1\2", "error", "bad-input", "not plain text"),
    "empty.s": ("", "error", "bad-input", "empty"),
    "huge.s": ("nop\n" * 300_000, "error", "bad-input", "at most 1 MiB"),
    "essay.docx": ("words", "error", "bad-input", "unknown kind of file"),
    "missing.s": (None, "error", "bad-input", "no such file"),
    "last.s": (GOOD, "passed", None, ""),
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("script").write_text(SCRIPT)
    Path("solution.s").write_text(GOOD)  # which no submission may be mistaken for
    for name, (text, *_) in CLASS.items():
        if text is not None:
            Path(name).write_text(text)


def graded(*files, core="multicycle"):
    grader = Grader(read_script(Path("script")), CORES[core])
    return [grader.grade(file) for file in files]


@pytest.mark.parametrize("core", CORES)
def test_each_submission_fails_alone(core, folder, capsys):
    assert main(["grade", "script", *CLASS, "--json", "--jobs", "2", "--core", core]) == 1
    report = json.loads(capsys.readouterr().out)
    found = {entry["file"]: entry for entry in report.pop("submissions")}
    assert list(found) == list(CLASS) and report == {"passed": 2, "failed": 1, "errors": 11}
    for name, (_, status, problem, reason) in CLASS.items():
        entry = found[name]
        assert (entry["status"], entry["problem"], entry["total"]) == (status, problem, 2), name
        assert reason in entry["reason"] and len(entry["stdout"]) <= 4096
    (failure,) = found["wrong.s"]["failures"]
    assert [failure[key] for key in ("text", "expected", "actual")] == ["double - 21", 42, 22]
    assert found["crash.s"]["passed"] == 2 and found["endless.s"]["passed"] == 0
    assert found["good.s"]["cycles"] == found["last.s"]["cycles"] > 0
    assert found["endless.s"]["cycles"] == 20_000_000


def test_nothing_is_left_for_the_next_submission(folder):
    Path("script").write_text("run\nassert r7 == 0\nassert r1 == 0\nbreak x 6")
    Path("first.s").write_text("ld $0x800, r7\nst r7, (r7)\nhalt")
    Path("second.s").write_text("ld $0x800, r0\nld (r0), r1\nhalt")
    _, after, alone = *graded("first.s", "second.s"), *graded("second.s")
    assert after == alone and after.status == "passed"


def test_reports(folder, capsys):
    assert main(["grade", "script", "good.s"]) == 0
    assert capsys.readouterr().out.split("\n")[1].split() == ["passed", "2/2", "32", "good.s"]
    assert main(["grade", "script", "good.s", "wrong.s", "typo.s", "-o", "marks.xml"]) == 1
    root = ElementTree.parse("marks.xml").getroot()
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["9", "3", "1"]
    assert [len(root.findall(f".//{tag}")) for tag in ("testcase", "failure", "error")] == [9, 3, 1]
    detail = "line 6 (double - 21): n: expected 0x2a, got 0x16"
    assert root.find(".//failure").get("message") == detail
    grades = graded("wrong.s")
    assert detail in reports.table(grades)
    (row,) = csv.DictReader(io.StringIO(reports.to_csv(grades)))
    assert (row["passed"], row["cycles"], row["failures"]) == ("1", "32", detail)


def test_a_spreadsheet_can_tell_that_the_csv_is_utf_8(folder, capsysbinary):
    Path("Zoë.s").write_text(GOOD)
    assert main(["grade", "script", "Zoë.s", "-o", "marks.csv"]) == 0
    assert main(["grade", "script", "Zoë.s", "--csv"]) == 0
    data = Path("marks.csv").read_bytes()
    assert data == capsysbinary.readouterr().out and data.startswith(codecs.BOM_UTF8 + b"file,")
    assert "Zoë.s,passed".encode() in data


#: The files in a student's folder, of which only the first is right, and the reason for no grade.
FOLDERS = [
    (["solution.s", "q2.s", "solution.c", "notes.txt"], ""),
    (["my work/Solution.S", "__MACOSX/._Solution.S", ".old/solution.s"], ""),
    (["solution.s.txt", "q2.s"], ""),
    (["SOLUTION.TXT", "q2.s"], ""),
    (["solution (1).s", "README.txt"], ""),
    (["a/solution.s", "b/solution.s"], "2 of its files could be the program"),
    (["solution.zip"], "has no assembly program, only such files as: solution.zip"),
    (["solution.c"], "has no assembly program, only such files as: solution.c"),
    (["mine.s", "solution.c", "solution.c.txt"], ""),
    ([], "the folder is empty"),
]


@pytest.mark.parametrize(("names", "reason"), FOLDERS, ids=str)
def test_a_folder_is_one_students_submission(names, reason, folder):
    (home := Path("Zoë Li")).mkdir()
    for name in names:
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text(GOOD if name == names[0] else "wrong")
    (grade,) = graded(str(home))
    assert reason in grade.reason
    expected = (home, "error") if reason else (home / names[0], "passed")
    assert (Path(grade.file), grade.status) == expected


def test_the_assembly_that_was_handed_out_does_not_pass_for_the_c(folder):
    Path("script").write_text("load solution.c\nrun\nassert n == 2")
    Path("ada").mkdir()
    Path("good.s").rename("ada/solution.s")
    assert "has no C program" in graded("ada")[0].reason


def test_a_reason_does_not_repeat_the_folder(folder):
    Path("ada").mkdir()
    Path("typo.s").rename("ada/typo.s")
    assert graded("ada")[0].reason.startswith("typo.s:1:1: error")


def test_a_txt_file_is_of_the_kind_that_its_name_or_the_script_says(folder):
    Path("script").write_text("load a.c\nrun\nassert n == 2")
    c = "int n = 1;\nint main(void) { n += n; }"
    files = {"a.txt": c, "a.c.txt": c, "a.s.txt": GOOD}
    for name, text in files.items():
        Path(name).write_text(text)
    assert [grade.status for grade in graded(*files)] == ["passed"] * 3


def test_students_text_stays_text(folder):
    noisy = r'ld $1, r0;ld $n, r1;ld $10, r2;sys $1;halt;.pos 0x100;n: .long 0;.ascii "\x1b]]>é"'
    Path("noisy.s").write_text(noisy.replace(";", "\n"), encoding="utf-8")
    names = ["=1+1.s", " @a.s", "a;=b.s", '<x y="&">\n\x1b\udcff\uffff.s']
    grades = [
        grade._replace(file=name, reason=name) for grade in graded("noisy.s") for name in names
    ]
    assert "\x1b]]>" in grades[0].stdout
    rows = list(csv.reader(io.StringIO(reports.to_csv(grades).encode().decode())))[1:]
    safe = ["'=1+1.s", "' @a.s", "a;'=b.s", '<x y="&"> ???.s']
    assert [row[0] for row in rows] == safe and rows[0][6] == safe[0]
    root = ElementTree.fromstring(reports.to_junit(grades).encode())
    assert [suite.get("name") for suite in root] == [*names[:3], safe[3]]
    assert root.findtext(".//system-out").endswith("]]>é")
    assert "\x1b" not in reports.table(grades)
    assert json.loads(reports.to_json(grades).encode())["submissions"][3]["file"] == names[3]


def test_input_and_output(folder):
    Path("script").write_text('run\nassert output == "HI"')
    Path("input").write_text("hi")
    program = str(Path(__file__).parent.parent / "examples" / "uppercase.s")
    assert main(["grade", "script", program, program, "--input", "input"]) == 0


@pytest.mark.parametrize(
    ("script", "options", "cause"),
    [
        ("run\nasert r0 == 1", [], "script:2: error: `asert r0 == 1` is not a command"),
        ("run", [], "has no `assert`"),
        ("load a.s\nload b.s\na r0 == 0", [], "script:2: error: each `load`"),
        (SCRIPT, ["--json", "-o", "script"], "that is the input"),
        (SCRIPT, ["--json", "-o", "last.s"], "a program's name"),
        (SCRIPT, ["-o", "marks.pdf"], "must end in"),
    ],
)
def test_the_graders_own_mistakes_stop_it_at_once(script, options, cause, folder, capsys):
    Path("script").write_text(script)
    Path("marks.csv").write_text("kept")
    assert main(["grade", "script", "good.s", *(options or ["-o", "marks.csv"])]) == 2
    assert cause in capsys.readouterr().err
    assert (Path("marks.csv").read_text(), Path("script").read_text()) == ("kept", script)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no named pipes among its files")
def test_pipes_and_links_are_refused(folder):
    os.mkfifo("pipe.s")
    Path("link.s").symlink_to("solution.s")
    assert ["not a plain file" in grade.reason for grade in graded("pipe.s", "link.s")] == [
        True
    ] * 2


def test_a_process_that_hangs_or_dies_is_replaced(folder, monkeypatch):
    script = read_script(Path("script"))._replace(max_cycles=10**15)
    monkeypatch.setattr(pool, "seconds_for", lambda script: 2)
    results = pool.grade_all(
        script, ["good.s", "endless.s", "endless.s", "last.s"], "multicycle", 1
    )
    assert next(results)[1].status == "passed"
    (worker,) = multiprocessing.active_children()
    worker.kill()
    reasons = [grade.reason.partition("grading it ")[2] for _, grade in results]
    assert reasons == ["ended its process", "took more than 2 s", ""]
    assert not multiprocessing.active_children()


def test_the_manuals_pytest_example_passes(monkeypatch):
    root, names = Path(__file__).parent.parent, {}
    monkeypatch.chdir(root)
    manual = (root / "docs" / "grade.md").read_text(encoding="utf-8")
    exec(manual.partition("```python")[2].partition("```")[0], names)
    lists, files = (mark.args[1] for mark in names["test_largest"].pytestmark)
    assert len(files) == 2
    for file, values in itertools.product(files, lists):
        names["test_largest"](file, values)


def test_a_forgotten_script_gets_one_message(capsys):
    assert main(["grade", "ada.s", "bob.s"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "the script of checks comes first" in line
