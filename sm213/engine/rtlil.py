"""Reads the RTLIL that Amaranth writes, and turns each `If` and `Switch` into multiplexers.

Yosys's `proc` and `write_json` do the same, and the result has their form. But before Yosys first
runs on a computer, wasmtime takes 8 seconds and 750 MiB to compile it. The reference is "RTLIL text
representation" in the Yosys manual.
"""

import re
from collections.abc import Iterator
from itertools import count, groupby
from typing import Any, NamedTuple

from .cells import Bit

_WORD = re.compile(r'"(?:[^"\\]|\\.)*"|\S+')
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}

_Lines = Iterator[list[str]]


class _Case(NamedTuple):
    """A process, or a case of a switch in one."""

    matches: Bit
    assignments: list[dict[Bit, Bit]]
    switches: list[list["_Case"]]


def read_rtlil(source: str) -> dict[str, Any]:
    """The netlist, as in Yosys's JSON."""
    lines = filter(None, map(_WORD.findall, source.split("\n")))
    modules = {_name(words[1]): _Module(lines).json for words in lines if words[0] == "module"}
    return {"modules": modules}


def _name(word: str) -> str:
    return word.removeprefix("\\")


def _constant(word: str) -> str:
    """A string's text, or a number's binary digits."""
    if word.startswith('"'):
        return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), word[1:-1])
    width, sized, digits = word.partition("'")
    return digits[: int(width)] if sized else f"{int(word):b}"


class _Module:
    """Reads lines up to the module's `end`."""

    def __init__(self, lines: _Lines) -> None:
        self._lines = lines
        self._numbers = count(2)
        self._wires: dict[str, list[Bit]] = {}
        self._drivers: dict[Bit, Bit] = {}
        self._attributes: dict[str, str] = {}  # of the next wire, cell or process
        self.json: dict[str, Any] = {"ports": {}, "netnames": {}, "memories": {}, "cells": {}}

        while (words := next(lines)) != ["end"]:
            if words[0] == "attribute":
                self._attributes[_name(words[1])] = _constant(words[2])
            else:
                self._statement(words)
                self._attributes = {}

        signals = [net["bits"] for net in self.json["netnames"].values()]
        signals += [
            bits for cell in self.json["cells"].values() for bits in cell["connections"].values()
        ]
        for bits in signals:
            bits[:] = map(self._driver, bits)

    def _driver(self, bit: Bit) -> Bit:
        while bit in self._drivers:
            bit = self._drivers[bit]
        return bit

    def _fresh(self, width: int) -> list[Bit]:
        return [next(self._numbers) for _ in range(width)]

    def _statement(self, words: list[str]) -> None:
        name = _name(words[-1])
        match words:
            case ["wire", "width", width, *options, wire]:
                self._wires[wire] = bits = self._fresh(int(width))
                net = {"bits": bits, "hide_name": wire == name, "attributes": self._attributes}
                self.json["netnames"][name] = net
                if {"input", "output", "inout"}.intersection(options):
                    self.json["ports"][name] = net
            case ["memory", "width", width, "size", size, _]:
                self.json["memories"][name] = {"width": int(width), "size": int(size)}
            case ["cell", type_, _]:
                cell = self._add_cell(name, _name(type_), {})
                while (words := next(self._lines)) != ["end"]:
                    if words[0] == "parameter":
                        cell["parameters"][_name(words[-2])] = _constant(words[-1])
                    else:
                        (cell["connections"][_name(words[1])],) = self._signals(words[2:])
            case ["connect", *operands]:
                self._drivers.update(zip(*self._signals(operands), strict=True))
            case ["process", _]:
                self._process(self._case("1")[0])
            case _:
                raise ValueError(f"unknown RTLIL: {' '.join(words)}")

    def _signals(self, words: list[str]) -> list[list[Bit]]:
        """The bits of each signal on a line, lowest first."""
        levels: list[list[list[Bit]]] = [[]]
        for word in words:
            if word == "{":
                levels.append([])
            elif word == "}":
                parts = levels.pop()
                levels[-1].append([bit for part in reversed(parts) for bit in part])
            elif word == "{}":
                levels[-1].append([])
            elif word.startswith("["):
                high, _, low = word[1:-1].partition(":")
                levels[-1][-1] = levels[-1][-1][int(low or high) : int(high) + 1]
            elif word in self._wires:
                levels[-1].append(self._wires[word])
            else:
                levels[-1].append(list(reversed(_constant(word))))
        return levels[0]

    def _add_cell(self, name: str, type_: str, connections: dict[str, list[Bit]]) -> dict[str, Any]:
        cell = {"connections": connections, "parameters": {}, "attributes": self._attributes}
        self.json["cells"][name] = cell | {"type": type_}
        return cell

    def _logic(self, type_: str, width: int, **inputs: list[Bit]) -> list[Bit]:
        """The output of a new cell."""
        output = self._fresh(width)
        self._add_cell(f"$process${output[0]}", type_, inputs | {"Y": output})
        return output

    def _case(self, matches: Bit) -> tuple[_Case, list[str]]:
        """The body of a process or a case, and the line that ends it."""
        case = _Case(matches, [], [])
        while (words := next(self._lines))[0] not in ("case", "end"):
            if words[0] == "assign":
                case.assignments.append(dict(zip(*self._signals(words[1:]), strict=True)))
                continue
            (subject,), cases = self._signals(words[1:]), []
            words = next(self._lines)
            while words[0] == "case":
                inner, words = self._case(self._matches(subject, words[1:]))
                cases.append(inner)
            case.switches.append(cases)
        return case, words

    def _matches(self, subject: list[Bit], patterns: list[str]) -> Bit:
        """Does one of the patterns, such as `3'1-0,`, match? A case with none always does."""
        found: list[Bit] = []
        for pattern in patterns:
            digits = reversed(_constant(pattern))
            pairs = [pair for pair in zip(subject, digits, strict=True) if pair[1] != "-"]
            found += self._logic("$eq", 1, A=[a for a, _ in pairs], B=[b for _, b in pairs])
        return self._logic("$reduce_or", 1, A=found)[0] if found else "1"

    def _process(self, process: _Case) -> None:
        """Bits that are always assigned together share their multiplexers."""
        assignments = list(_assignments(process))
        targets = dict.fromkeys(bit for assignment in assignments for bit in assignment)
        for _, group in groupby(targets, lambda bit: [bit in each for each in assignments]):
            bits = list(group)
            value = self._after(process, bits, ["x"] * len(bits))
            self._drivers.update(zip(bits, value, strict=True))

    def _after(self, case: _Case, bits: list[Bit], value: list[Bit]) -> list[Bit]:
        """What `bits` hold after a case, if they held `value` before it."""
        for assignment in case.assignments:
            if bits[0] in assignment:
                value = [assignment[bit] for bit in bits]
        for cases in case.switches:
            before = value
            for inner in reversed(cases):
                chosen = self._after(inner, bits, before)
                if inner.matches == "1":
                    value = chosen
                elif chosen != value:
                    value = self._logic("$mux", len(bits), A=value, B=chosen, S=[inner.matches])
        return value


def _assignments(case: _Case) -> Iterator[dict[Bit, Bit]]:
    yield from case.assignments
    for cases in case.switches:
        for inner in cases:
            yield from _assignments(inner)
