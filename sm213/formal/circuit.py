"""A design as AND gates, inverters and flip-flops, unrolled in time for a SAT solver."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from pysat.solvers import Cadical195

from sm213.engine.design import Design
from sm213.engine.yosys import input_port, probe_port, to_rtlil
from sm213.fpga.tools import Progress, run_tool

#: Nothing here optimises with a flip-flop's initial value, as induction starts from any state.
#: Whatever is undefined or undriven becomes an input, so a proof holds for each value of it.
_SCRIPT = """
read_rtlil top.il
proc -norom
delete t:$print t:$check
flatten
memory_collect
memory_map
opt -noff -keepdc
wreduce -keepdc
opt_clean
techmap
setundef -undriven -anyseq
opt_expr -keepdc
opt_clean -purge
dffunmap
aigmap
opt_clean
write_aiger -ascii -symbols -zinit top.aag
"""

#: The solver's variable 1 is true, and a negative literal is the opposite of a positive one.
TRUE, FALSE = 1, -1


class Circuit:
    """An and-inverter graph from Yosys. As in the AIGER format, a wire is twice a node's number,
    plus 1 if it is inverted. Node 0 is false, and each flip-flop starts at 0."""

    def __init__(self, design: Design, progress: Progress | None = None) -> None:
        with TemporaryDirectory(prefix="sm213-") as name:
            folder = Path(name)
            (folder / "top.il").write_text(to_rtlil(design), encoding="utf-8")
            (folder / "top.ys").write_text(_SCRIPT, encoding="utf-8")
            run_tool(["yosys", "top.ys"], folder, progress)
            lines = iter((folder / "top.aag").read_text(encoding="utf-8").splitlines())

        inputs, flip_flops, outputs, gates = (
            [[int(word) for word in next(lines).split()] for _ in range(int(count))]
            for count in next(lines).split()[2:6]
        )
        self.next_state = {row[0] >> 1: row[1] for row in flip_flops}
        self.gates = {wire >> 1: (a, b) for wire, a, b in gates}
        self.ports: dict[str, dict[int, int]] = {}  #: each port's wires, by bit
        for line in lines:
            if match := re.fullmatch(r"([io])(\d+) (\S+?)(?:\[(\d+)\])?", line):
                (wire,) = (inputs if match[1] == "i" else outputs)[int(match[2])]
                self.ports.setdefault(match[3], {})[int(match[4] or 0)] = wire


class Unrolling:
    """A copy of the circuit for each cycle, from reset or from any state at all.

    A gate gets its clauses only when a question depends on it. `tick` is called now and then
    while the solver works, and may raise an exception to end that.
    """

    def __init__(self, circuit: Circuit, tick: Callable[[], None], *, from_reset: bool) -> None:
        self._circuit, self._tick, self._from_reset = circuit, tick, from_reset
        self._solver = Cadical195(bootstrap_with=[[TRUE]])
        self._variables = 1
        self._nodes: dict[tuple[int, int], int] = {}  # by cycle and node
        self._ands: dict[tuple[int, int], int] = {}
        self._model: list[int] = []

    def probe(self, name: str, cycle: int) -> int:
        """The literal of a one-bit probe."""
        return self._literal(cycle, self._circuit.ports[probe_port(name)][0])

    def require(self, literal: int) -> None:
        """From now on, consider only runs in which this is true."""
        self._solver.add_clause([literal])

    def possible(self, *literals: int) -> bool:
        """Is there a run in which all of these are true? `holds` and `input` then describe it."""
        while (answer := self.attempt(literals, 10_000)) is None:
            pass
        return answer

    def attempt(self, literals: Sequence[int], effort: int = 1000) -> bool | None:
        """The same, but None if the solver has no answer after `effort` dead ends."""
        self._tick()
        self._solver.conf_budget(effort)
        answer: bool | None = self._solver.solve_limited(assumptions=literals)
        if answer:
            self._model = self._solver.get_model()
        return answer

    def holds(self, literal: int) -> bool:
        """Is this true in the run last found?"""
        return abs(literal) <= len(self._model) and self._model[abs(literal) - 1] == literal

    def input(self, name: str, cycle: int) -> int:
        """An input's value in the run last found. The bits that did not matter are 0."""
        return sum(self.holds(literal) << n for n, literal in enumerate(self._bits(name, cycle)))

    def simplify(self, inputs: Iterable[str], cycles: int) -> None:
        """Narrow down to one run like the last found, making each input in turn small."""
        for name in inputs:
            for cycle in range(cycles):
                bits = self._bits(name, cycle)
                if any(map(self.holds, bits)):
                    self.attempt([-literal for literal in bits])  # often saves 32 questions
                for literal in reversed(bits):
                    needed = self.holds(literal) and not self.attempt([-literal])
                    self.require(literal if needed else -literal)

    def _bits(self, name: str, cycle: int) -> list[int]:
        wires = self._circuit.ports[input_port(name)]
        return [self._nodes.get((cycle, wires[n] >> 1), FALSE) for n in range(len(wires))]

    def _fresh(self) -> int:
        self._variables += 1
        return self._variables

    def _and(self, a: int, b: int) -> int:
        if FALSE in (a, b) or a == -b:
            return FALSE
        if a in (TRUE, b) or b == TRUE:
            return a if b == TRUE else b
        key = (a, b) if a < b else (b, a)
        if key not in self._ands:
            self._ands[key] = both = self._fresh()
            for clause in ([-both, a], [-both, b], [both, -a, -b]):
                self._solver.add_clause(clause)
        return self._ands[key]

    def _literal(self, cycle: int, wire: int) -> int:
        """Walks the wire's cone with a stack of its own, as that is too deep for Python's."""
        circuit, nodes = self._circuit, self._nodes

        def known(when: int, wire: int) -> int:
            return -nodes[when, wire >> 1] if wire & 1 else nodes[when, wire >> 1]

        stack = [(cycle, wire >> 1)]
        while stack:
            when, node = here = stack[-1]
            sources: list[tuple[int, int]] = []
            if node in circuit.gates:
                sources = [(when, source) for source in circuit.gates[node]]
            elif node in circuit.next_state and when > 0:
                sources = [(when - 1, circuit.next_state[node])]
            if missing := [(t, w >> 1) for t, w in sources if (t, w >> 1) not in nodes]:
                stack += missing
                continue
            stack.pop()
            if sources:
                nodes[here] = self._and(known(*sources[0]), known(*sources[-1]))
            elif node == 0 or (node in circuit.next_state and self._from_reset):
                nodes[here] = FALSE
            elif here not in nodes:
                nodes[here] = self._fresh()
        return known(cycle, wire)
