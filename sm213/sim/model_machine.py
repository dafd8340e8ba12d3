"""The reference model as a machine."""

from collections.abc import Iterable
from functools import cache

from sm213.asm import Program
from sm213.asm.isa import FAULTS, Stop, form_of
from sm213.model.reference import ABSENT, EFFECT_FIELDS, Model

from .cores import multicycle_cycles
from .machine import Machine, Retired

_ADDRESS = EFFECT_FIELDS.index("address")


@cache
def _cycles(head: int) -> int:
    return multicycle_cycles(form_of(head))


class ModelMachine(Machine):
    """The model has no clock, so it counts the cycles that the multicycle core is said to take."""

    batch = 100_000
    default_limit = 10_000_000

    def __init__(self) -> None:
        self._start(Model())

    def _start(self, model: Model) -> None:
        self._model = model
        self._log: list[Retired] = []
        self._instructions = self._stopped_at = self._retired_at = self.cycles = 0
        self._floor, self._caught = 0, ABSENT

    def load(self, program: Program) -> None:
        self._start(Model())
        self.write(0, program.image())
        self.set_pc(program.entry)

    def run(self, cycles: int, *, step: bool = False) -> Stop:
        model, self._log = self._model, []
        end = self.cycles + cycles
        while True:
            # What cannot be fetched takes as long as an illegal instruction, or as head 0.
            pc = model.pc
            took = _cycles(0 if pc % 2 else int.from_bytes(model.memory[pc : pc + 2]))
            if self._retired_at + took > end:
                self.cycles = end
                return Stop.NONE
            effect = model.step()
            self.cycles = self._retired_at = self._retired_at + took
            if self.logging:
                self._log.append((took, *effect))
            self._instructions += 1
            if effect[-1] or step:
                self._stopped_at = pc if effect[-1] else self._stopped_at
                self._instructions -= effect[-1] in FAULTS
                return Stop(effect[-1])
            if effect[_ADDRESS] < self._floor:
                self._caught = effect[_ADDRESS]
                return Stop.NONE

    def watch_below(self, floor: int) -> None:
        self._floor = floor

    @property
    def caught(self) -> int:
        return self._caught

    def retired(self) -> Iterable[Retired]:
        return self._log

    @property
    def instructions(self) -> int:
        return self._instructions

    @property
    def stopped_at(self) -> int:
        return self._stopped_at

    @property
    def pc(self) -> int:
        return self._model.pc

    def set_pc(self, address: int) -> None:
        self._model.pc = address

    @property
    def registers(self) -> list[int]:
        return list(self._model.registers)

    def set_register(self, number: int, value: int) -> None:
        self._model.set_register(number, value)

    def read(self, address: int, size: int) -> bytes:
        return bytes(self._model.memory[address : address + size])

    def write(self, address: int, data: bytes) -> None:
        self._model.write(address, data)
