"""Reads a Yosys JSON netlist into a graph: what each clock edge does, and what each probe shows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import count
from typing import Any, NamedTuple

from . import cells
from .cells import Bit, Cell
from .design import Design
from .graph import Graph, Node, ones
from .layout import EXTERNAL_RAM
from .messages import Message
from .simulator import UnsupportedError
from .yosys import CLOCK, input_port, probe_port

#: The cells of `Print` and `Assert`, which only a simulator has.
STATEMENTS = ("$print", "$check")


class Register(NamedTuple):
    width: int
    initial: int


class Memory(NamedTuple):
    width: int
    depth: int
    contents: dict[int, int]  #: at power-on, where not zero


class Statement(NamedTuple):
    """A `Print` or an `Assert`."""

    message: Message
    due: Node  #: it has something to say in this cycle
    words: list[Node]


@dataclass
class Circuit:
    """A design as a graph."""

    graph: Graph
    state: dict[str, Register] = field(default_factory=dict)  #: inputs too
    memories: dict[str, Memory] = field(default_factory=dict)
    inputs: dict[str, Node] = field(default_factory=dict)
    probes: dict[str, Node] = field(default_factory=dict)
    effects: list[Node] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)


class _Part(NamedTuple):
    """A run of one cell's output bits, which becomes one node."""

    cell: int
    low: int
    high: int


def read_netlist(netlist: dict[str, Any], design: Design) -> Circuit:
    """The circuit that Yosys's JSON describes, with the design's external RAM attached."""
    return _Reader(Flat(netlist), design).circuit


class Flat:
    """The cells of all modules, with one number for each wire of the whole design."""

    def __init__(self, netlist: dict[str, Any]) -> None:
        self._modules = netlist["modules"]
        self._numbers = count(2)
        self._same: dict[Bit, Bit] = {}
        self.cells: list[Cell] = []
        self.memories: dict[str, Memory] = {}
        self.names: dict[str, list[Bit]] = {}  #: the wires that the design named
        self._high: list[Bit] = []

        ports = self._add_module("top", "")
        self.ports = {name: self._resolve(bits) for name, bits in ports.items()}
        self.names = {name: self._resolve(bits) for name, bits in self.names.items()}
        self.starts_high = set(self._resolve(self._high))
        for cell in self.cells:
            cell.ports.update({port: self._resolve(bits) for port, bits in cell.ports.items()})

    def _resolve(self, bits: Sequence[Bit]) -> list[Bit]:
        resolved = []
        for bit in bits:
            while bit in self._same:
                bit = self._same[bit]
            resolved.append(bit)
        return resolved

    def _add_module(self, name: str, path: str) -> dict[str, list[Bit]]:
        module = self._modules[name]
        numbers: dict[Bit, Bit] = {"0": "0", "1": "1", "x": "0", "z": "0"}

        def wires(bits: Sequence[Bit]) -> list[Bit]:
            return [numbers.setdefault(bit, next(self._numbers)) for bit in bits]

        called: dict[tuple[Bit, ...], str] = {}
        for net_name in sorted(module["netnames"], key=lambda name: ("$" in name, name)):
            net = module["netnames"][net_name]
            if not net["hide_name"]:
                self.names[path + net_name] = wires(net["bits"])
                called.setdefault(tuple(net["bits"]), net_name)
            initial = reversed(net["attributes"].get("init", ""))
            self._high += [b for b, v in zip(wires(net["bits"]), initial, strict=False) if v == "1"]
        for memory, shape in module.get("memories", {}).items():
            self.memories[path + memory] = Memory(shape["width"], shape["size"], {})

        for cell_name, cell in module["cells"].items():
            ports = {port: wires(bits) for port, bits in cell["connections"].items()}
            if cell["type"] in self._modules:
                for port, inner in self._add_module(cell["type"], f"{path}{cell_name}.").items():
                    for pair in zip(inner, ports.get(port, ()), strict=False):
                        one, other = sorted(self._resolve(pair), key=lambda b: isinstance(b, str))
                        if one != other:
                            self._same[one] = other
                continue
            parameters = dict(cell["parameters"])
            if "MEMID" in parameters:
                parameters["MEMID"] = path + parameters["MEMID"].removeprefix("\\")
            source = cell["attributes"].get("src", "")
            # A register goes by the name of the signal that it holds, if that has one.
            held = cell["connections"].get("DATA" if cell["type"] == "$memrd_v2" else "Q")
            clocked = held and "1" in parameters.get("CLK_ENABLE", "1")
            name = called.get(tuple(held), cell_name) if clocked else cell_name
            self.cells.append(Cell(path + name, cell["type"], ports, parameters, source))

        return {port: wires(shape["bits"]) for port, shape in module["ports"].items()}


class _Reader:
    def __init__(self, flat: Flat, design: Design) -> None:
        self.flat, self.design = flat, design
        self.g = Graph()
        self.circuit = Circuit(self.g, memories=flat.memories)
        #: For each wire whose node is made: the node, and which bit of it the wire is.
        self.source: dict[Bit, tuple[Node, int]] = {}
        self.registers: list[tuple[str, Node, Sequence[Bit]]] = []
        self.read_ports: list[tuple[Cell, Node]] = []
        self.write_ports: list[Cell] = []

        for name in design.inputs:
            bits = flat.ports[input_port(name)]
            if len(bits) > 64:
                raise UnsupportedError(f"{name} has {len(bits)} bits, and an input at most 64")
            self.circuit.inputs[name] = self.add_state(name, bits)
            self.circuit.state[name] = Register(len(bits), 0)
        statements = [cell for cell in flat.cells if cell.type in STATEMENTS]
        others = (cell for cell in flat.cells if cell.type not in STATEMENTS)
        self.add_logic([cell for cell in others if not self.add_storage(cell)])
        for name in design.probes:
            self.circuit.probes[name] = self.gather(flat.ports[probe_port(name)])
        for cell in statements:
            self.add_statement(cell)
        self.add_effects()

    def drive(self, bits: Sequence[Bit], node: Node) -> None:
        self.source.update((bit, (node, index)) for index, bit in enumerate(bits))

    def gather(self, bits: Sequence[Bit]) -> Node:
        """Up to 64 wires as one word, put together from runs of other words."""
        g, result, start = self.g, self.g.zero, 0
        sources = [self.source.get(bit, (g.const(bit == "1"), 0)) for bit in bits]
        size = 32 if len(bits) <= 32 else 64
        while start < len(bits):
            node, offset = sources[start]
            step = 0 if sources[start + 1 : start + 2] == [(node, offset)] else 1
            length = 1
            while sources[start + length : start + length + 1] == [(node, offset + length * step)]:
                length += 1
            if step:
                run = g.shl(g.field(node, offset, length), g.const(start), size)
            else:  # copies of one bit, as in a sign extension
                run = g.mux(g.field(node, offset, 1), g.const(ones(length) << start), g.zero)
            result = g.or_(result, run)
            start += length
        return result

    def add_state(self, name: str, bits: Sequence[Bit]) -> Node:
        node = self.g.state(name, len(bits))
        self.drive(bits, node)
        initial = sum(1 << n for n, bit in enumerate(bits) if bit in self.flat.starts_high)
        self.circuit.state[name] = Register(len(bits), initial)
        return node

    def add_storage(self, cell: Cell) -> bool:
        """Take in a cell that keeps a value from one cycle to the next, if this is one."""
        if cell.type == "$meminit_v2":
            memory = self.circuit.memories[cell.parameters["MEMID"]]
            data, first = cell.ports["DATA"], self.gather(cell.ports["ADDR"]).must
            for word in range(cell.number("WORDS")):
                bits = data[word * memory.width : (word + 1) * memory.width]
                if "1" in bits:
                    memory.contents[first + word] = self.gather(bits).must
            return True
        if cell.type != "$dff" and not (cell.type.startswith("$mem") and cell.number("CLK_ENABLE")):
            return False

        self.check_clock(cell, "CLK")
        if cell.type == "$dff":
            for low, high in _cuts(len(cell.ports["Q"])):
                name = f"{cell.name}[{low}:]" if low else cell.name
                node = self.add_state(name, cell.ports["Q"][low:high])
                self.registers.append((name, node, cell.ports["D"][low:high]))
        elif cell.type == "$memwr_v2":
            self.write_ports.append(cell)
        else:
            self.read_ports.append((cell, self.add_state(cell.name, cell.ports["DATA"])))
        return True

    def check_clock(self, cell: Cell, port: str) -> None:
        if cell.ports[port] != self.flat.ports[CLOCK] or not cell.number(f"{port}_POLARITY"):
            raise cell.refuse("a clock other than the rising edge of the sync domain")

    def add_statement(self, cell: Cell) -> None:
        g, kind, bits = self.g, cell.parameters.get("FLAVOR", "print"), cell.ports["ARGS"]
        if cell.ports["TRG"]:
            self.check_clock(cell, "TRG")
        due = self.gather(cell.ports["EN"])
        words = [self.gather(bits[low : low + 64]) for low in range(0, len(bits) or 1, 64)]
        if kind != "print":
            due = g.and_(due, g.not_(self.gather(cell.ports["A"])))
        elif not cell.ports["TRG"]:  # in the `comb` domain, it prints when something has changed
            same = g.one
            for number, value in enumerate([due, *words]):
                name, width = f"{cell.name}[{number}]", value.may.bit_length()
                self.circuit.state[name], old = Register(width, 0), g.state(name, width)
                self.circuit.effects.append(g.update(value, old, name))
                same = g.and_(same, g.eq(value, old))
            due = g.and_(due, g.not_(same))
        if kind != "cover":
            message = Message(kind, cell.source, cell.parameters["FORMAT"], len(words))
            self.circuit.statements.append(Statement(message, due, words))
            self.circuit.effects.append(g.speak(due))

    def add_logic(self, logic: list[Cell]) -> None:
        """Make each combinational cell's node after those of the cells that feed it."""
        widths = _used_widths(self.flat, logic)
        bit_by_bit: set[int] = set()
        while True:
            parts = [
                _Part(index, low, high)
                for index, cell in enumerate(logic)
                for low, high in _parts(cell, widths[index], index in bit_by_bit)
            ]
            maker = {b: p for p in parts for b in _out(logic[p.cell])[p.low : p.high]}
            needs = {p: [maker[b] for b in _ins(logic[p.cell], p) if b in maker] for p in parts}
            try:
                order = list(TopologicalSorter(needs).static_order())
                break
            except CycleError as error:
                # Words can feed each other where bits do not, as in a carry chain.
                loop = [part.cell for part in error.args[1]]
                cuttable = {index for index in loop if logic[index].type in cells.BITWISE}
                if cuttable <= bit_by_bit:
                    raise logic[loop[0]].refuse("a combinational loop") from None
                bit_by_bit |= cuttable

        for index, low, high in order:
            cell = logic[index]
            if cell.type in cells.BITWISE:
                node = cells.bitwise(self.g, self.gather, cell, low, high)
            elif cell.type == "$memrd_v2":
                node = self.read_memory(cell)
            else:
                node = cells.word(self.g, self.gather, cell, high)
            self.drive(_out(cell)[low:high], node)

    def locate(self, port: Cell) -> tuple[tuple[str, int], Node, Node]:
        """A memory port's memory, its address, and whether that is in range."""
        name = port.parameters["MEMID"]
        memory = self.circuit.memories[name]
        if memory.width > 64:
            raise port.refuse(f"a memory more than 64 bits wide ({name} has {memory.width})")
        address = self.gather(port.ports["ADDR"])
        return (name, memory.width), address, self.g.lt(address, self.g.const(memory.depth))

    def read_memory(self, port: Cell) -> Node:
        g = self.g
        memory, address, exists = self.locate(port)
        return g.mux(exists, g.read(g.mux(exists, address, g.zero), memory), g.zero)

    def add_effects(self) -> None:
        g, effects = self.g, self.circuit.effects
        effects += [g.update(self.gather(bits), old, name) for name, old, bits in self.registers]
        self.write_ports.sort(key=lambda port: port.number("PORTID"))

        for port, old in self.read_ports:
            memory, address, _ = self.locate(port)
            word = self.read_memory(port)
            for writer in self.write_ports:
                written, where, _ = self.locate(writer)
                transparent = port.number("TRANSPARENCY_MASK") >> writer.number("PORTID") & 1
                if transparent and written == memory:
                    mask = g.mux(g.eq(address, where), self.gather(writer.ports["EN"]), g.zero)
                    difference = g.xor(word, self.gather(writer.ports["DATA"]))
                    word = g.xor(word, g.and_(difference, mask))
            enable = self.gather(port.ports["EN"])
            effects.append(g.update(g.mux(enable, word, old), old, port.name))

        for port in self.write_ports:
            memory, address, exists = self.locate(port)
            enables = port.ports["EN"]
            enable, mask = g.one, self.gather(enables)
            if len(set(enables)) == 1:
                enable, mask = self.gather(enables[:1]), g.const(ones(len(enables)))
            data = self.gather(port.ports["DATA"])
            effects.append(g.write(g.and_(enable, exists), address, data, mask, memory))

        probes, ram = self.circuit.probes, self.design.ram
        if ram:
            self.circuit.memories[EXTERNAL_RAM] = Memory(32, self.design.ram_words, {})
            old, memory = self.circuit.inputs.pop(ram.read_data), (EXTERNAL_RAM, 32)
            write, address = probes[ram.write], probes[ram.address]
            effects.append(g.update(g.mux(write, old, g.read(address, memory)), old, ram.read_data))
            effects.append(
                g.write(write, address, probes[ram.write_data], g.const(ones(32)), memory)
            )
        if self.design.until:
            effects.append(g.stop(probes[self.design.until]))
        effects[:] = [effect for effect in effects if not effect.fixed]


def _out(cell: Cell) -> list[Bit]:
    """A combinational cell's output wires."""
    return cell.ports.get("DATA" if cell.type == "$memrd_v2" else "Y", [])


def _ins(cell: Cell, part: _Part) -> list[Bit]:
    """The wires that a part of a combinational cell's output depends on."""
    if cell.type in cells.BITWISE:
        return [bit for bits in cells.bitwise_inputs(cell, part.low, part.high) for bit in bits]
    upwards = cells.UPWARDS.get(cell.type, "")
    return [
        bit
        for port, bits in cell.ports.items()
        if bits is not _out(cell)
        for bit in (bits[: part.high] if port in upwards else bits)
    ]


def _used_widths(flat: Flat, logic: list[Cell]) -> list[int]:
    """Each cell's width without the top bits that nothing needs, such as a carry out."""
    maker = {
        bit: (n, place) for n, cell in enumerate(logic) for place, bit in enumerate(_out(cell))
    }
    names, widths = {cell.name for cell in logic}, [0] * len(logic)
    ends = [flat.ports, *(cell.ports for cell in flat.cells if cell.name not in names)]
    needed = [bit for ports in ends for bits in ports.values() for bit in bits]
    while needed:
        index, place = maker.get(needed.pop(), (0, -1))
        if place >= 0 and place >= widths[index]:
            needed += _ins(logic[index], _Part(index, widths[index], place + 1))
            widths[index] = place + 1
    return widths


def _cuts(width: int) -> list[tuple[int, int]]:
    """Cuts a signal that is too wide for one node."""
    step = 64 if width <= 64 else 32
    return [(low, min(low + step, width)) for low in range(0, width, step)]


def _parts(cell: Cell, width: int, bit_by_bit: bool) -> list[tuple[int, int]]:
    """How to cut the lowest `width` bits of a cell's output."""
    if "Y" not in cell.ports and cell.type != "$memrd_v2":
        raise cell.refuse()
    if cell.type not in cells.BITWISE:
        return [(0, width)] if width else []
    return [(n, n + 1) for n in range(width)] if bit_by_bit else _cuts(width)
