"""RTLIL that says more of the Python: the line of each `If` and `Case`, and variables' names.

Amaranth gives all the multiplexers in front of a signal the line that declares the signal. The
lines of the assignments are only in its private netlist, so this reads that as well.
"""

import ast
import linecache
import re
from functools import cache
from pathlib import Path

import amaranth
from amaranth.back import rtlil
from amaranth.hdl import Fragment, _ir, _nir

import sm213.hdl
from sm213.engine.design import Design
from sm213.engine.yosys import with_ports

_HDL = Path(sm213.hdl.__file__).parent
_MODULE = re.compile(r"(?ms)^module \\(\S+)$(.*?)^end$")
_SOURCE = r'attribute \\src "(.*):(\d+)"'
#: An operator's file, line, width and output.
_OPERATOR = re.compile(
    _SOURCE + r"\n *cell .*\n(?: *parameter .*\n)*? *parameter \\Y_WIDTH (\d+)\n"
    r"(?: *connect .*\n)*? *connect \\Y (.*)"
)


def to_rtlil(design: Design) -> str:
    """The design in Yosys's own language."""
    top, ports = with_ports(design)
    prepared = Fragment.get(top, None).prepare(ports=ports, hierarchy=("top",))
    netlist = _ir.build_netlist(prepared)
    # A process assigns its default first, and then what the design assigns, in order.
    places = iter(
        [
            place
            for module in netlist.modules
            for cell in (netlist.cells[index] for index in module.cells)
            if isinstance(cell, _nir.AssignmentList)
            for place in (cell.src_loc, *(assignment.src_loc for assignment in cell.assignments))
        ]
    )

    lines = str(rtlil.convert_fragment(prepared)[0]).splitlines()
    waiting: list[int] = []  # the cases since the last assignment
    for number, line in enumerate(lines):
        word = line.split(maxsplit=1)[:1]
        if word == ["case"]:
            waiting.append(number)
        elif word == ["assign"]:
            file, row = next(places)
            source = file.replace("\\", "/").replace('"', '\\"')
            for case in waiting:
                lines[case] = f'attribute \\src "{source}:{row}"\n{lines[case]}'
            waiting.clear()
    return _MODULE.sub(_with_variables, "\n".join(lines) + "\n")


def _with_variables(module: re.Match[str]) -> str:
    """A module with a named wire for each line such as `taken = ready & ~stall`.

    Operands come before their operator, so the last cell from such a line makes its value.
    """
    last = {(file, int(line)): rest for file, line, *rest in _OPERATOR.findall(module[2])}
    wires = ""
    for (file, line), (width, output) in last.items():
        if width == "1" and (name := _variables(_unescaped(file)).get(line)):
            wire = f"\\{name}$0{line}"  # Amaranth's own second uses of a name have no 0
            wires += f"  wire {wire}\n  connect {wire} {output}\n"
    return f"{module[0].removesuffix('end')}{wires}end"


@cache
def _variables(file: Path) -> dict[int, str]:
    """By line, the variables that are given the result of an operator."""
    found = {}
    for node in ast.walk(ast.parse("".join(linecache.getlines(str(file))))):
        match node:
            case ast.Assign([ast.Name(name)], ast.BinOp() | ast.UnaryOp() as value):
                if value.lineno == value.end_lineno:
                    found[value.lineno] = name
    return found


def _unescaped(path: str) -> Path:
    return Path(re.sub(r"\\(.)", r"\1", path))


def without_paths(source: str) -> tuple[str, dict[str, str]]:
    """RTLIL whose places are such as "hdl/alu.py:53", and where the other files are.

    So the result holds for any copy of the project, and Yosys never sees a user's path. The other
    files are a student's own blocks, and go by a number. Lines of Amaranth itself are dropped.
    """
    others: dict[str, str] = {}

    def shorten(found: re.Match[str]) -> str:
        path = _unescaped(found[1])
        if path.is_relative_to(Path(amaranth.__file__).parent):
            return ""
        if path.is_relative_to(_HDL):
            name = f"hdl/{path.relative_to(_HDL).as_posix()}"
        else:
            name = others.setdefault(str(path), f"{len(others)}.py")
        return f'attribute \\src "{name}:{found[2]}"'

    source = re.sub(_SOURCE, shorten, source)
    return source, {name: path for path, name in others.items()}


def memory_lines(source: str) -> dict[str, str]:
    """For each module that has a memory, the line that makes it. Yosys forgets those."""
    memory = re.compile(r'attribute \\src "(.*)"\n(?: *attribute .*\n)* *memory ')
    modules = _MODULE.findall(source)
    return {name: found[1] for name, body in modules if (found := memory.search(body))}
