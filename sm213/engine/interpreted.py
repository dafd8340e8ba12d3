"""A design on Amaranth's own simulator: slow, and the standard that the compiled one is held to."""

import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from traceback import extract_tb
from typing import TypeVar, cast

from amaranth import Cat, ClockDomain, Const, Module, Signal, Value, sim

from .design import Design
from .simulator import Simulator, UnsupportedError

T = TypeVar("T")

#: The values that share a signal. Amaranth's simulator fails on one of over 14,000 bits.
_PART = 64


class _Sampler:
    """Some values as a row of 64-bit numbers.

    Amaranth computes combinational logic whenever an input changes. These are in a clock domain of
    their own instead, so they cost nothing until they are asked for.
    """

    def __init__(self, m: Module, name: str, values: Sequence[Value]) -> None:
        m.domains += (domain := ClockDomain(name, reset_less=True))
        self._clock = domain.clk
        words = [Cat(value, Const(0, 64 - len(value))) for value in values]
        parts = [Cat(words[first : first + _PART]) for first in range(0, len(words), _PART)]
        self._parts = [Signal(len(part)) for part in parts]
        m.d[name] += [signal.eq(part) for signal, part in zip(self._parts, parts, strict=True)]

    def __call__(self, context: sim.SimulatorContext) -> bytes:
        context.set(self._clock, 1)
        context.set(self._clock, 0)
        return b"".join(context.get(p).to_bytes(len(p) // 8, "little") for p in self._parts)


class Interpreted(Simulator):
    """Amaranth lets only a testbench touch signals, so each method hands one a job to do."""

    batch = 1000

    def __init__(self, design: Design) -> None:
        self._design = design
        self.probes = design.describe_probes()
        values = design.values()
        m, self._clock = design.clocked()
        self._sample_probes = _Sampler(m, "probes", list(values.values()))
        self._sample_event = _Sampler(m, "event", [values[name] for name in design.event_probes])

        needed = [design.until, design.event]  # in every cycle
        self._word = Signal(32)
        if ram := design.ram:
            needed += [ram.address, ram.write, ram.write_data]
            # A word from the RAM goes through a register, so the logic settles once in a cycle.
            with m.If(~values[ram.write]):
                m.d.sync += design.inputs[ram.read_data].eq(self._word)
        self._wires = {name: Signal(len(values[name])) for name in needed if name}
        m.d.comb += [wire.eq(values[name]) for name, wire in self._wires.items()]

        self._row: memoryview | None = None  # the probes' values, until the next job
        self._failure: UnsupportedError | None = None
        self._jobs: list[Callable[[sim.SimulatorContext], object]] = []
        self._results: list[object] = []
        self._simulator = sim.Simulator(m)
        self._simulator.add_testbench(self._testbench)
        self._do(lambda context: None)  # Python warns if `reset` drops a testbench that never ran
        self.reset()

    async def _testbench(self, context: sim.SimulatorContext) -> None:
        while True:
            if self._jobs:
                self._results.append(self._jobs.pop()(context))
            await context.delay(1e-9)

    def _do(self, job: Callable[[sim.SimulatorContext], T]) -> T:
        if self._failure:
            raise self._failure
        self._jobs.append(job)
        self._row = None
        try:
            with redirect_stdout(sys.stderr):  # `Print` must not mix with a program's output
                while not self._results:
                    self._simulator.advance()
        except AssertionError as error:  # from an `Assert`, and it ends the testbench
            place = extract_tb(error.__traceback__)[-1]
            self._failure = UnsupportedError(f"{place.filename}:{place.lineno}: {error}")
            raise self._failure from None
        return cast(T, self._results.pop())

    def reset(self) -> None:
        self._simulator.reset()
        self._row = self._failure = None
        self.ram = memoryview(bytearray(4 * self._design.ram_words)).cast("I")
        self._since_event = 0
        self._finished = False
        for name in self._design.inputs:
            self.poke(name, 0)

    def poke(self, name: str, value: int) -> None:
        signal = Value.cast(self._design.inputs[name])
        self._do(lambda context: context.set(signal, value))

    def peek(self, name: str) -> int:
        return self.present_row()[self.probes[name].place]

    def present_row(self) -> memoryview:
        if self._row is None:
            self._row = memoryview(self._do(self._sample_probes)).cast("Q")
        return self._row

    @property
    def finished(self) -> bool:
        return self._finished

    def run(self, cycles: int) -> int:
        return self._do(lambda context: self._run(context, cycles))

    def _run(self, context: sim.SimulatorContext, cycles: int) -> int:
        design, ram = self._design, self._design.ram

        def get(name: str) -> int:
            return int(context.get(self._wires[name]))

        trace, events = bytearray(), bytearray()
        done, self._finished = 0, False
        while done < cycles and not self._finished:
            if self.tracing:
                trace += self._sample_probes(context)
            if self.logging:
                self._since_event += 1
                if design.event and get(design.event):
                    events += self._since_event.to_bytes(8, "little") + self._sample_event(context)
                    self._since_event = 0
            self._finished = bool(design.until and get(design.until))

            if ram and get(ram.write):
                self.ram[get(ram.address)] = get(ram.write_data)
            elif ram:
                context.set(self._word, self.ram[get(ram.address)])
            context.set(self._clock, 1)
            context.set(self._clock, 0)
            done += 1

        self.trace, self.events = memoryview(trace).cast("Q"), memoryview(events).cast("Q")
        return done
