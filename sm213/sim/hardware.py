"""A simulated core as a machine. It is driven through its debug port, as a real one would be."""

import struct
from array import array
from collections.abc import Callable, Iterable

from sm213.asm import Program
from sm213.asm.isa import REGISTERS, Stop
from sm213.engine.simulator import Simulator, UnsupportedError
from sm213.model.reference import EFFECT_FIELDS

from .machine import Machine, Retired

#: No core may go longer than this without retiring an instruction.
PATIENCE = 64

_RETIRED = struct.Struct(f"{1 + len(EFFECT_FIELDS)}Q")
_LOST = "rig.lost."
_REGISTER_PROBES = [f"registers.r{n}" for n in range(REGISTERS)]


def _swapped(data: bytes | bytearray) -> "array[int]":
    """SM213's words are big-endian, and the simulator's are little-endian."""
    words = array("I", data)
    words.byteswap()
    return words


class HardwareMachine(Machine):
    """The design that `rig.rig` describes, on any simulator."""

    def __init__(self, simulator: Simulator, default_limit: int) -> None:
        self.simulator = simulator
        self.batch = simulator.batch
        self.default_limit = default_limit
        #: If set, it is given the trace of each run, and the number of its first cycle.
        self.on_trace: Callable[[memoryview, int], None] | None = None
        self._events = memoryview(b"")
        self._count = -1  # of instructions, after the latest long run
        #: Since the last run, the core was seen to be stopped. Looking again would settle the
        #: inputs poked since, which costs a quarter of a system call's time.
        self._seen_stopped = False

    def load(self, program: Program) -> None:
        self.simulator.reset()
        self.resume_at(0)
        self.write(0, program.image())
        self.set_pc(program.entry)

    def resume_at(self, cycles: int) -> None:
        """Take note that the simulator's state has been replaced by one from this cycle."""
        self.cycles, self._seen_stopped = cycles, False
        self.hung, self._count = False, -1

    def _stop(self) -> None:
        for _ in range(PATIENCE):
            if self._seen_stopped or self.simulator.peek("rig.stopped"):
                self._seen_stopped = True
                return
            self.simulator.pulse("pause")
        raise UnsupportedError(f"the core did not stop within {PATIENCE} cycles of `pause`")

    def run(self, cycles: int, *, step: bool = False) -> Stop:
        simulator = self.simulator
        if self._seen_stopped or simulator.peek("rig.stopped"):
            simulator.pulse("start")
        self._seen_stopped = False
        simulator.poke("step", step)
        simulator.tracing, simulator.logging = bool(self.on_trace), self.logging
        done = simulator.run(cycles)
        self._events = simulator.events
        if self.on_trace and done:
            self.on_trace(simulator.trace, self.cycles)
        self.cycles += done
        if done > PATIENCE and not simulator.finished:
            before, self._count = self._count, self.instructions
            self.hung = before == self._count or bool(simulator.peek("rig.stopped"))
        return Stop(simulator.peek("rig.stop"))

    def watch_below(self, floor: int) -> None:
        self.simulator.poke("floor", floor)

    @property
    def caught(self) -> int:
        return self.simulator.peek("rig.caught")

    def retired(self) -> Iterable[Retired]:
        return _RETIRED.iter_unpack(self._events)

    @property
    def instructions(self) -> int:
        return self.simulator.peek("rig.instructions")

    @property
    def lost_cycles(self) -> dict[str, int]:
        counters = (name for name in self.simulator.probes if name.startswith(_LOST))
        return {name.removeprefix(_LOST): self.simulator.peek(name) for name in counters}

    @property
    def control_state(self) -> str:
        """The name of the control unit's state, if the core has one."""
        name = "control_unit.state"
        if probe := self.simulator.probes.get(name):
            return probe.names.get(state := self.simulator.peek(name), str(state))
        return ""

    @property
    def stopped_at(self) -> int:
        return self.simulator.peek("rig.stopped_at")

    @property
    def pc(self) -> int:
        return self.simulator.peek("rig.pc")

    def set_pc(self, address: int) -> None:
        self._stop()
        self.simulator.poke("value", address)
        self.simulator.pulse("write_pc")
        self.simulator.poke("value", 0)

    @property
    def registers(self) -> list[int]:
        return list(map(self.simulator.peek, _REGISTER_PROBES))

    def set_register(self, number: int, value: int) -> None:
        self._stop()
        if self.simulator.peek(_REGISTER_PROBES[number]) == value:  # as after each `putchar`
            return
        self.simulator.poke("register", number)
        self.simulator.poke("value", value)
        self.simulator.pulse("write_register")
        self.simulator.poke("register", 0)
        self.simulator.poke("value", 0)

    def _words(self, address: int, size: int) -> memoryview:
        """The words of RAM that these bytes lie in."""
        return self.simulator.ram[address // 4 : (address + size + 3) // 4]

    def read(self, address: int, size: int) -> bytes:
        whole = _swapped(self._words(address, size).tobytes()).tobytes()
        return whole[address % 4 :][:size]

    def write(self, address: int, data: bytes) -> None:
        self._stop()  # a running core may have fetched these bytes already
        words = self._words(address, len(data))
        whole = bytearray(_swapped(words.tobytes()))
        whole[address % 4 : address % 4 + len(data)] = data
        words[:] = _swapped(whole)
