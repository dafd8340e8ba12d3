"""The one interface to "a machine", which each engine and a board implement."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from sm213.asm import Program
from sm213.asm.isa import MEMORY_BYTES, Stop
from sm213.model.reference import ABSENT

#: A retired instruction: the cycles since the one before it, then the fields of an `Effect`.
Retired = tuple[int, ...]

SYSTEM_CALL_LIMIT = 500_000
_PAGE = 256


class Machine(ABC):
    """An SM213 computer. Between runs, its state is that after the last retired instruction.

    A system call is a stop like any other: serve it, then run on. Callers keep to `memory_bytes`.
    """

    memory_bytes = MEMORY_BYTES
    #: The number of cycles that `run` gets through in a small fraction of a second.
    batch: int
    #: The cycles that a program may take if the user sets no limit: a few seconds' worth.
    default_limit: int
    #: The same for system calls.
    default_calls = SYSTEM_CALL_LIMIT

    #: The cycles run since `load`. Time spent stopped is not counted.
    cycles = 0
    #: Set this before a `run` whose `retired` you want.
    logging = False
    #: The CPU is known to have stopped retiring instructions, as only a faulty one does.
    hung = False

    @abstractmethod
    def load(self, program: Program) -> None:
        """Start afresh: this program in memory, the pc at its entry, and all else zero."""

    @abstractmethod
    def run(self, cycles: int, *, step: bool = False) -> Stop:
        """Run until an instruction stops the machine or, with `step`, until one retires.

        It runs at most `cycles` cycles, and may return `Stop.NONE` after fewer.
        """

    def watch_below(self, floor: int) -> None:  # noqa: B027 (a board cannot)
        """Until the next `load`, have `run` return just after a load or a store below `floor`."""

    @property
    def caught(self) -> int:
        """The address of the latest such load or store, or else `ABSENT`."""
        return ABSENT

    @abstractmethod
    def retired(self) -> Iterable[Retired]:
        """The instructions that the latest `run` retired, if it was `logging`."""

    @property
    @abstractmethod
    def instructions(self) -> int:
        """How many instructions have completed since `load`. One that faults does not."""

    @property
    def lost_cycles(self) -> dict[str, int]:
        """For a pipeline that counts them: the cycles that retired nothing, by `Bubble` name."""
        return {}

    @property
    @abstractmethod
    def stopped_at(self) -> int:
        """The address of the instruction that last stopped the machine."""

    @property
    @abstractmethod
    def pc(self) -> int:
        """The address of the next instruction."""

    @abstractmethod
    def set_pc(self, address: int) -> None: ...

    @property
    @abstractmethod
    def registers(self) -> list[int]:
        """r0 to r7, unsigned."""

    @abstractmethod
    def set_register(self, number: int, value: int) -> None: ...

    @abstractmethod
    def read(self, address: int, size: int) -> bytes: ...

    @abstractmethod
    def write(self, address: int, data: bytes) -> None: ...

    def differences(self, image: bytes) -> dict[int, int]:
        """The words of memory that differ from `image`, which is zero past its end."""
        memory = self.read(0, self.memory_bytes)
        image = image.ljust(len(memory), b"\0")
        return {
            address: int.from_bytes(memory[address : address + 4])
            for page in range(0, len(memory), _PAGE)
            if memory[page : page + _PAGE] != image[page : page + _PAGE]
            for address in range(page, page + _PAGE, 4)
            if memory[address : address + 4] != image[address : address + 4]
        }
