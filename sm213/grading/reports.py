"""A class's grades as a table, JSON, CSV or JUnit XML. File names and output stay text in each."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from xml.etree import ElementTree

from sm213.asm.errors import printable
from sm213.debugger.commands import Assertion
from sm213.sim.result import counted

from .submission import Grade

_SHOWN_REASON_LINES = 6


def _lines(text: str) -> list[str]:
    return [printable(line) for line in text.split("\n") if line]


def _describe(assertion: Assertion) -> str:
    about = f" ({assertion.text})" if assertion.text else ""
    actual, expected = (
        f"{value:#x}" if isinstance(value, int) else ascii(value)
        for value in (assertion.actual, assertion.expected)
    )
    what = assertion.failure if assertion.actual is None else f"expected {expected}, got {actual}"
    return printable(f"line {assertion.line}{about}: {assertion.subject}: {what}")


def _checked_failures(grade: Grade) -> list[str]:
    return [_describe(failure) for failure in grade.failures if failure.reached]


def summary(grades: Sequence[Grade]) -> str:
    counts = Counter(grade.status for grade in grades)
    return (
        f"{counted(len(grades), 'submission')}: {counts['passed']:,} passed, "
        f"{counts['failed']:,} failed, {counted(counts['error'], 'error')}"
    )


def table(grades: Sequence[Grade]) -> str:
    """The names come last, as a platform's are long, and letters of some scripts are wide."""
    lines = [f"status  assertions  {'cycles':>11}  file"]
    for grade in grades:
        score = f"{grade.passed}/{len(grade.assertions)}"
        lines.append(
            f"{grade.status:<6}  {score:>10}  {grade.cycles:>11,}  {printable(grade.file)}"
        )
        details = [*_lines(grade.reason)[:_SHOWN_REASON_LINES], *_checked_failures(grade)]
        lines += (f"    {detail}" for detail in details)
    return "\n".join([*lines, "", summary(grades), ""])


def to_json(grades: Sequence[Grade]) -> str:
    submissions = [
        {
            "file": grade.file,
            "status": grade.status,
            "passed": grade.passed,
            "total": len(grade.assertions),
            "cycles": grade.cycles,
            "problem": grade.problem or None,
            "reason": grade.reason,
            "failures": [failure._asdict() for failure in grade.failures],
            "stdout": grade.stdout,
        }
        for grade in grades
    ]
    counts = Counter(grade.status for grade in grades)
    totals = {"passed": counts["passed"], "failed": counts["failed"], "errors": counts["error"]}
    return json.dumps(totals | {"submissions": submissions}, indent=1) + "\n"


def _cell(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.

    Where lists are parted by semicolons, it would also start a cell after one of those.
    """
    return re.sub(r"""(^|;)(?=[\s"]*[-=+@])""", r"\1'", printable(text))


def to_csv(grades: Sequence[Grade]) -> str:
    text = io.StringIO()
    text.write("\ufeff")  # without a byte-order mark, Excel does not take the file for UTF-8
    writer = csv.writer(text)
    writer.writerow(
        ["file", "status", "passed", "total", "cycles", "problem", "reason", "failures"]
    )
    for grade in grades:
        numbers = grade.passed, len(grade.assertions), grade.cycles
        reason = " ".join(grade.reason.split())
        words = grade.problem, reason, " | ".join(_checked_failures(grade))
        writer.writerow([_cell(grade.file), grade.status, *numbers, *map(_cell, words)])
    return text.getvalue()


def to_junit(grades: Sequence[Grade]) -> str:
    """A suite for each submission, with a case for the run and one for each assertion."""
    add = ElementTree.SubElement
    root = ElementTree.Element("testsuites", name="sm213 grade")
    totals: Counter[str] = Counter()
    for grade in grades:
        name = printable(grade.file)
        counts = {
            "tests": 1 + len(grade.assertions),
            "failures": len(grade.failures),
            "errors": int(bool(grade.problem)),
        }
        totals.update(counts)
        suite = add(root, "testsuite", {key: str(n) for key, n in counts.items()}, name=name)
        add(add(suite, "properties"), "property", name="cycles", value=str(grade.cycles))
        case = add(suite, "testcase", classname=name, name="runs")
        if grade.problem:
            lines = _lines(grade.reason)
            add(case, "error", type=grade.problem, message=lines[0]).text = "\n".join(lines)
        for assertion in grade.assertions:
            title = printable(f"line {assertion.line}: {assertion.text or assertion.command}")
            case = add(suite, "testcase", classname=name, name=title)
            if assertion.failure:
                add(case, "failure", message=_describe(assertion)).text = printable(
                    assertion.command
                )
        if grade.stdout:
            output = grade.stdout.encode("latin-1").decode(errors="replace")
            add(suite, "system-out").text = "\n".join(map(printable, output.split("\n")))
    root.attrib |= {key: str(n) for key, n in totals.items()}
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


#: By the option that asks for each, with the ending of a file that does.
FORMATS: dict[str, tuple[str, Callable[[Sequence[Grade]], str]]] = {
    "table": (".txt", table),
    "json": (".json", to_json),
    "csv": (".csv", to_csv),
    "junit": (".xml", to_junit),
}
