"""What `explain` and the page ask of the gates."""

from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import sm213.hdl
from sm213.asm import InputError
from sm213.sim.cores import Core, find_core
from sm213.sim.engines import Notify

from .cone import Why, cone
from .drawing import Picture, Theme
from .model import TOP, Netlist, Signal, Values, local
from .slices import Row, bit_slice
from .synthesis import ingredients, synthesized

#: The most bits in one view.
MOST_BITS = 32
#: Unless told otherwise, a view takes up to this many bits, while it is this low, for a slide.
_USUAL_BITS, _SLIDE = 4, 660

#: What a block shows first, if not the first of its widest signals.
_FIRST = {
    TOP: ("result", "operands_1"),
    "alu": ("alu.result",),
    "shifter": ("shifter.result",),
    "decoder": ("decoder.control.write",),
    "control_unit": ("control_unit.state",),
    "ir": ("ir.head.opcode",),
    "register_file": ("register_file.values_0",),
    "fetch": ("fetch.head.opcode",),
    "hazards": ("hazards.stall",),
    "planner": ("planner.plan.function",),
}


class View(NamedTuple):
    """A drawing of some bits of a signal."""

    svg: str
    block: str
    signal: str
    bits: range  #: those that it shows
    width: int  #: the signal has this many


class Source(NamedTuple):
    """The line of Python that made a gate."""

    file: str  #: such as "hdl/alu.py"
    line: int
    first: int  #: the number of `lines[0]`
    lines: list[str]  #: that line and those around it


_loaded: dict[Core, Netlist] = {}
#: A server's threads take turns, as Yosys cannot set itself up twice at once.
_loading = Lock()


def load(core: str | Core, notify: Notify | None = None) -> Netlist:
    """A core's gates. `notify` is told if they must be synthesized first."""
    from sm213.engine.cache import kept

    found = find_core(core)

    def make() -> bytes:
        from .reader import read_netlist

        return read_netlist(synthesized(found, notify), found).to_bytes()

    with _loading:
        if found not in _loaded:
            parts = ingredients(found, "reader.py", "model.py")
            _loaded[found] = kept(parts, make, Netlist.from_bytes, ".gates")
    return _loaded[found]


def view(
    netlist: Netlist,
    values: Values,
    block: str | None = None,
    signal: str | None = None,
    bit: int = 0,
    count: int | None = None,
    *,
    theme: Theme = "auto",
    when: str = "",
) -> View:
    """The gates that make `count` bits of a signal, from `bit` up.

    Give a block, a signal, or both. Without a signal it is the block's most telling one, and
    without a block it is the one that makes the signal. Without `count` it is as many as fit.
    `when` says in the caption which cycle `values` are from.
    """
    shown = netlist.signal(signal) if signal else _first(netlist, block or TOP)
    root = netlist.net(shown.name, bit)
    if block:
        block = netlist.block(block).name
    else:
        makers = (netlist.driver[n] for n in (root, *shown.nets) if n in netlist.driver)
        block = next((netlist.gates[number].block for number in makers), shown.block)
    if count is not None and not 1 <= count <= MOST_BITS:
        raise InputError(f"a view has from 1 to {MOST_BITS} bits, not {count}")

    picture, end = Picture(netlist, values, block), bit
    while end < min(bit + (count or _USUAL_BITS), len(shown.nets)):
        row, name = _slice(netlist, block, shown.name, end), local(shown.bit_name(end), block)
        if not picture.add(row, name, (shown.name, end), within=None if count else _SLIDE):
            break
        end += 1

    title = shown.name if shown.name.startswith(f"{block}.") else f"{block}: {shown.name}"
    if len(shown.nets) > 1:
        title += f", bit {bit}" if end == bit + 1 else f", bits {bit} to {end - 1}"
    setting = ", ".join(filter(None, (f"The {netlist.core} core", when)))
    note = f"{setting}. {shown.name} is {shown.in_words(values)}."
    return View(
        picture.svg(title, note, theme), block, shown.name, range(bit, end), len(shown.nets)
    )


@lru_cache(maxsize=1024)
def _slice(netlist: Netlist, block: str, signal: str, bit: int) -> Row:
    return bit_slice(netlist, block, netlist.signals[signal], bit)


def _first(netlist: Netlist, block: str) -> Signal:
    names = netlist.block(block).signals
    for name in _FIRST.get(block, ()):
        if name in names:
            return netlist.signals[name]
    return max((netlist.signals[name] for name in names), key=lambda signal: len(signal.nets))


def why(netlist: Netlist, values: Values, net: int, name: str = "") -> Why:
    """Why a net is 0 or 1 in this cycle. `name` is what to call it, if it has several names."""
    if not 0 <= net < netlist.size:
        raise InputError(f"the {netlist.core} core has no net {net}")
    return cone(netlist, values, net, name)


def why_svg(netlist: Netlist, values: Values, answer: Why, *, theme: Theme = "auto") -> str:
    """The gates of an answer, with the inputs that make no difference greyed out."""
    picture = Picture(netlist, values, answer.block)
    picture.add(answer.row, answer.name)
    return picture.svg(f"Why is {answer.name} {answer.value}?", answer.sentence, theme)


def source(netlist: Netlist, gate: int, around: int = 6) -> Source:
    """The line that made a gate, with this many lines on either side."""
    if not 0 <= gate < len(netlist.gates):
        raise InputError(f"the {netlist.core} core has no gate {gate}")
    file, line = netlist.gates[gate].file, netlist.gates[gate].line
    path = netlist.files.get(file) or Path(sm213.hdl.__file__).parent / file.removeprefix("hdl/")
    try:
        lines = Path(path).read_text(encoding="utf-8").split("\n")
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    first = max(line - around, 1)
    return Source(file, line, first, lines[first - 1 : line + around])
