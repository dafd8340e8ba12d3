"""From an Amaranth design to machine code."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import wasmtime

from . import wasm
from .compiled import Compiled, Executable, runtime
from .design import Design
from .graph import Node
from .netlist import Circuit, read_netlist
from .rtlil import read_rtlil
from .simulator import Simulator
from .specialise import Profile, Specialised, specialise
from .yosys import to_rtlil

#: Puts a design through typical work, for some tens of thousands of cycles.
Training = Callable[[Simulator], object]


def build(design: Design, train: Training | None = None) -> Executable:
    """Compile a design. With `train`, the code is specialised for work like that."""
    return build_circuit(circuit_of(design), design, train)


def circuit_of(design: Design) -> Circuit:
    """The design as a graph."""
    return read_netlist(read_rtlil(to_rtlil(design)), design)


def build_circuit(circuit: Circuit, design: Design, train: Training | None = None) -> Executable:
    """Compile a design whose netlist has been read already."""
    if train is None:
        return _executable(circuit, design)
    return _executable(circuit, design, fast=specialise(circuit, _profile(circuit, design, train)))


def _profile(circuit: Circuit, design: Design, train: Training) -> Profile:
    profile = Profile(circuit)
    silent = replace(circuit, statements=[])
    train(_Profiler(_executable(silent, design, list(profile.histories)), profile))
    return profile


def _executable(
    circuit: Circuit, design: Design, watched: Sequence[Node] = (), fast: Specialised | None = None
) -> Executable:
    row = [*dict.fromkeys(circuit.probes.values()), *watched]
    probes = {
        name: probe._replace(place=row.index(circuit.probes[name]))
        for name, probe in design.describe_probes().items()
    }
    layout = wasm.lay_out(circuit, design, len(row), fast.tables if fast else [])
    code = bytes(wasmtime.wat2wasm(wasm.module(circuit, design, layout, row, fast)))
    return Executable(wasmtime.Module(runtime(), code), layout, probes)


class _Profiler(Compiled):
    """In each row of its trace, the signals of a profile follow the probes."""

    def __init__(self, executable: Executable, profile: Profile) -> None:
        super().__init__(executable)
        self._profile = profile

    def run(self, cycles: int) -> int:
        self.tracing = True
        done = super().run(cycles)
        rows, first = self.trace.cast("B"), self.row_size
        end = first + len(self._profile.histories)
        self._profile.add(done, (bytes(rows[8 * n :: 8 * end]) for n in range(first, end)))
        return done
