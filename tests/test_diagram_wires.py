"""Each diagram against its core's netlist: what is drawn is there, and what is there is drawn."""

import re
from functools import cache

import pytest

from sm213.engine.cells import BITWISE
from sm213.engine.netlist import Flat
from sm213.engine.rtlil import read_rtlil
from sm213.engine.yosys import probe_port, to_rtlil
from sm213.explain.frames import DIAGRAMS
from sm213.sim.cores import CORES
from sm213.sim.rig import rig

each_core = pytest.mark.parametrize("core", DIAGRAMS)

#: What the pictures leave out, as `source → destinations`, and why.
LEFT_OUT = {
    "multicycle": {
        "the fault checks": ["pc → control_unit", "address → control_unit", "ir → control_unit"],
        "whether the instruction is 6 bytes long": ["ir → pc address"],
        "which half of the word the instruction starts in": ["pc → ir"],
    },
    "pipelined": {
        "what an instruction carries along": ["fetch → execute memory", "execute → memory"],
        "selects and enables": [
            "execute → operands_2 value port fetch",
            "hazards → port ram register_file",
        ],
        "the fault checks, and where to go on after a stop": [
            "memory → fetch hazards ram register_file"
        ],
        "whether FETCH is ready, and which registers are being read": [
            "fetch → hazards",
            "planner → hazards",
        ],
    },
}
BUS = 12  # this many bits between two nodes need a wire of their own
OUTPUTS = ("Y", "Q")


class Design:
    """A core's netlist, with each wire given to the node of the diagram that drives it."""

    def __init__(self, core):
        self.diagram = DIAGRAMS[core]
        flat = Flat(read_rtlil(to_rtlil(rig(CORES[core]))))
        prefix = probe_port("")
        self.probes = {
            name.removeprefix(prefix): bits
            for name, bits in flat.ports.items()
            if name.startswith(prefix)
        }
        cells = [cell for cell in flat.cells if ".core." in cell.name]
        self.blocks = {block for cell in cells if (block := self.block_of(cell))}

        self.feeds, self.owner, self.inputs = {}, {}, {}
        for cell in cells:
            self.add(cell)
        self.name_the_unprobed(cells)
        for node in self.diagram.nodes:
            if not node.is_block:
                made = {bit for probe in node.outputs for bit in self.bits(probe)}
                self.owner |= dict.fromkeys(made, node.name)
                self.inputs[node.name] = {b for bit in made for b in self.feeds.get(bit, ())}
        self.inputs["ram"] = self.bits("bus") - self.bits("bus.read_data") - self.bits("bus.device")

    @staticmethod
    def block_of(cell):
        inside = re.match(r"(\w+)(\$\d+)?\.", cell.name.partition(".core.")[2])
        return inside and inside[1]

    def add(self, cell):
        outputs = (*OUTPUTS, "DATA") if cell.type.startswith("$memrd") else OUTPUTS
        made = [bit for port in outputs for bit in cell.ports.get(port, ())]
        taken = {port: bits for port, bits in cell.ports.items() if port not in outputs}
        everything = {bit for bits in taken.values() for bit in bits}
        for n, bit in enumerate(made):
            self.feeds[bit] = everything
            if cell.type in BITWISE | {"$dff"}:
                data = (taken[port][n :: len(made)] for port in "ABD" if port in taken)
                self.feeds[bit] = {b for bits in data for b in bits} | set(taken.get("S", ()))
        if block := self.block_of(cell):
            self.owner |= dict.fromkeys(made, block)
            self.inputs.setdefault(block, set()).update(everything)

    def name_the_unprobed(self, cells):
        for cell in (cell for cell in cells if not self.block_of(cell)):
            if cell.type == "$add" and cell.ports["A"][:32] == self.probes.get("pc.value"):
                self.probes["plus_4"] = cell.ports["Y"]
            if cell.type == "$dff" and cell.ports["Q"] == self.probes.get("memory.value"):
                self.probes["value"] = cell.ports["D"]

    def bits(self, probe):
        """The wires of a probe, or of all the fields of a bundle."""
        fields = re.compile(rf"{re.escape(probe)}($|\.|_\d)")
        found = [name for name in self.probes if fields.match(name) and "instruction" not in name]
        return {bit for name in found for bit in self.probes[name] if isinstance(bit, int)}

    def reaching(self, node):
        """The wires of other nodes that feed this one, through nothing else that is drawn."""
        seen, waiting = set(), list(self.inputs[node])
        while waiting:
            if (bit := waiting.pop()) not in seen:
                seen.add(bit)
                waiting += () if bit in self.owner else self.feeds.get(bit, ())
        return {bit for bit in seen if self.owner.get(bit, node) != node}

    def is_real(self, source, destination, probe):
        arriving = self.bits(probe) & self.reaching(destination)
        if probe.startswith(f"{source}.") and arriving & self.reaching(source):
            return True  # it goes through the block without a gate, as `alu` does in the decoder
        return source in {self.owner[bit] for bit in arriving}

    def undrawn(self, wires):
        """Pairs of nodes with no wire between them, and whole buses that are missing."""
        missing = set()
        for node in self.diagram.nodes:
            drawn = [wire for wire in wires if wire.destination == node.name]
            rest = self.reaching(node.name) - {b for wire in drawn for b in self.bits(wire.probe)}
            sources = [self.owner[bit] for bit in rest]
            for source in set(sources):
                if source not in (wire.source for wire in drawn) or sources.count(source) >= BUS:
                    missing.add((source, node.name))
        return missing


design_of = cache(Design)


def declared(core):
    pairs = set()
    for connections in LEFT_OUT[core].values():
        for connection in connections:
            source, _, *destinations = connection.split()
            pairs |= {(source, destination) for destination in destinations}
    return pairs


@each_core
def test_the_diagram_has_each_block(core):
    assert design_of(core).blocks == {node.name for node in DIAGRAMS[core].nodes if node.is_block}


@each_core
def test_each_drawn_wire_is_in_the_netlist(core):
    design = design_of(core)
    assert [w.name for w in DIAGRAMS[core].wires if not design.is_real(*w[:3])] == []


@each_core
def test_each_connection_is_drawn_or_declared(core):
    assert design_of(core).undrawn(DIAGRAMS[core].wires) == declared(core)


def test_a_wrong_wire_is_noticed():
    design = design_of("multicycle")
    assert design.is_real("register_file", "alu", "register_file.values_1")
    assert not design.is_real("register_file", "alu", "register_file.values_0")
    assert not design.is_real("alu", "register_file", "alu.result")  # it passes a multiplexer
    assert not design.is_real("shifter", "result", "alu.result")


@each_core
def test_a_missing_bus_is_noticed(core):
    design, wires = design_of(core), DIAGRAMS[core].wires
    for wire in wires:
        used = design.bits(wire.probe) & design.reaching(wire.destination)
        if len(used) >= BUS and wire[:2] not in declared(core):
            assert wire[:2] in design.undrawn([other for other in wires if other is not wire])
