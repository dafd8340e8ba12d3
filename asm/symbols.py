"""Labels and `.equ` constants, and the values of operands that use them."""

from .errors import Mistake, Report, quoted
from .syntax import Operands, check_name, evaluate

_MAX_DEPTH = 100


class AlreadyReported(Exception):
    """A value depends on a constant whose own line has the error."""


class Symbols:
    def __init__(self, report: Report) -> None:
        self.labels: dict[str, int] = {}
        #: The labels that have only a `.pos` after them, and so name something far away.
        self.carried: set[str] = set()
        #: False while lines are being placed, when a name may still be defined further down.
        self.complete = False
        self._report = report
        self._lines: dict[str, int] = {}
        self._constants: dict[str, int | None] = {}  # None: it has an error
        self._formulas: dict[str, tuple[Operands, int]] = {}
        self._working_on: list[str] = []

    def declare(self, name: str, line: int) -> None:
        check_name(name)
        if name in self._lines:
            raise Mistake(
                f"{quoted(name)} is defined twice: here and on line {self._lines[name]}",
                "Rename one of them.",
            )
        self._lines[name] = line

    def define(self, operands: Operands, line: int, column: int) -> None:
        """Note `.equ name, value`. The value is worked out when it is first needed."""
        name = operands.values[0]
        try:
            self.declare(name, line)
        except Mistake as mistake:
            raise mistake.moved(operands.column(0)) from None
        self._formulas[name] = operands, column

    def finish(self) -> None:
        """Every line has been placed. Work out the constants, so that unused ones are checked."""
        self.complete = True
        for name in self._formulas:
            try:
                self._look_up(name)
            except AlreadyReported:
                continue

    def value(self, operands: Operands, index: int) -> int:
        try:
            return evaluate(operands.values[index], self._look_up)
        except Mistake as mistake:
            raise mistake.moved(operands.column(index)) from None

    def _look_up(self, name: str) -> int:
        if name in self.labels:
            return self.labels[name]
        if name not in self._formulas:
            from . import advice

            raise advice.unknown_name(name, self._lines, self.complete)
        if name not in self._constants:
            self._work_out(name)
        value = self._constants[name]
        if value is None:
            raise AlreadyReported
        return value

    def _work_out(self, name: str) -> None:
        if name in self._working_on:
            raise Mistake(f"{quoted(name)} is defined in terms of itself", "Give it a number.")
        if len(self._working_on) >= _MAX_DEPTH:
            raise Mistake(
                f"constants depend on each other more than {_MAX_DEPTH} deep",
                "Define each one above the lines that use it.",
            )
        operands, column = self._formulas[name]
        self._working_on.append(name)
        value = None
        try:
            value = word(self.value(operands, 1), operands.column(1))
        except Mistake as mistake:
            self._report.add(self._lines[name], mistake.moved(column))
        finally:
            self._constants[self._working_on.pop()] = value


def word(value: int, column: int, bits: int = 32) -> int:
    """`value`, if it fits in `bits` as a signed or an unsigned number."""
    low, high = -1 << bits - 1, (1 << bits) - 1
    if not low <= value <= high:
        raise Mistake(
            f"{value:#x} does not fit in {bits} bits", f"Values go from {low} to {high:#x}.", column
        )
    return value
