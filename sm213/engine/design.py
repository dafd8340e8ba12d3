"""The description of something to simulate."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, EnumType

from amaranth import ClockDomain, Elaboratable, Module, Signal, Value
from amaranth.hdl import ValueLike

from .simulator import Probe, UnsupportedError


@dataclass(frozen=True)
class ExternalRam:
    """A large 32-bit RAM that the simulator supplies, as Amaranth's tools are slow with those.

    At each clock edge it either writes a word or puts one on `read_data`. The first three names
    are probes, and `read_data` is an input. `address` counts words.
    """

    address: str
    write: str
    write_data: str
    read_data: str


@dataclass(frozen=True)
class Design:
    """Hardware in the `sync` domain, with names for what goes in and what can be seen."""

    top: Elaboratable
    inputs: Mapping[str, Signal]
    probes: Mapping[str, ValueLike]
    until: str | None = None  #: the probe that ends a run
    event: str | None = None  #: the probe that marks a cycle to log
    event_probes: Sequence[str] = ()
    ram: ExternalRam | None = None
    enums: Mapping[str, EnumType] = field(default_factory=dict)  #: probes whose values have names

    def describe_probes(self) -> dict[str, Probe]:
        """Each probe's width and, for an enumeration, the names of its values."""
        probes: dict[str, Probe] = {}
        for name, value in self.probes.items():
            width = len(Value.cast(value))
            if width > 64:
                raise UnsupportedError(f"{name} has {width} bits, and a probe holds at most 64")
            members: Iterable[Enum] = self.enums.get(name, ())
            names = {member.value: member.name for member in members}
            probes[name] = Probe(width, names, place=len(probes))
        return probes

    @property
    def ram_words(self) -> int:
        """The external RAM has a word for each address."""
        return 1 << len(self.probes[self.ram.address]) if self.ram else 0

    def values(self) -> dict[str, Value]:
        """Each probe as a plain, unsigned value."""
        values = {name: Value.cast(probe) for name, probe in self.probes.items()}
        return {name: v.as_unsigned() if v.shape().signed else v for name, v in values.items()}

    def clocked(self) -> tuple[Module, Signal]:
        """The design with no reset line, and its clock."""
        m = Module()
        m.domains.sync = domain = ClockDomain(reset_less=True)
        m.submodules.design = self.top
        return m, domain.clk
