"""Compiles a core on its test bench, and keeps the result."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import sm213.asm.isa
import sm213.hdl
from sm213.asm import assemble
from sm213.engine.simulator import Simulator

from .cores import CORES, Core
from .hardware import HardwareMachine

if TYPE_CHECKING:
    from sm213.engine.compiled import Executable
    from sm213.engine.design import Design

_HERE = Path(__file__).parent
#: What decides the test bench and its training, beside hdl/ and the engine. A test holds this to
#: what those import.
_BENCH_SOURCES = (
    Path(sm213.asm.isa.__file__),
    *(_HERE / name for name in ("rig.py", "cores.py", "instruction_probe.py", "engines.py")),
    *(_HERE.parent / "model" / name for name in ("reference.py", "random_programs.py")),
)

#: Is told what slow work is starting.
Notify = Callable[[str], None]

COMPILED_LIMIT = 500_000_000
_TRAINING_CYCLES = 80_000
_TRAINING_SEEDS = 10**9  #: the first; tests use others


class Variant(NamedTuple):
    """A test bench that adds to `rig.rig`."""

    purpose: str
    design: Callable[[Core], "Design"]
    files: tuple[Path, ...]  #: the source of what it adds


@lru_cache(maxsize=8)
def compile_core(
    core: Core, notify: Notify | None = None, variant: Variant | None = None
) -> "Executable":
    """The core's machine code, from the cache if nothing that goes into it has changed."""
    from sm213.engine.cache import cached

    def compile_it() -> "Executable":
        if notify:
            purpose = f" {variant.purpose}" if variant else ""
            notify(f"Compiling the {core.name} core{purpose}, which takes a few seconds, once...")
        from sm213.engine.build import build

        from .rig import rig

        return build(variant.design(core) if variant else rig(core), train)

    added = [path.read_bytes() for path in variant.files] if variant else []
    return cached(ingredients_of(core) + added, compile_it)


def ingredients_of(core: Core) -> list[bytes]:
    """All that decides what a core on its test bench is, as the key to a cache."""
    from sm213.engine.cache import sources

    ingredients = [core.name.encode(), *sources(Path(sm213.hdl.__file__).parent)]
    ingredients += [path.read_bytes() for path in _BENCH_SOURCES]
    if core not in CORES.values():  # its source could be anywhere, so look at what it builds
        from sm213.engine.yosys import to_rtlil

        from .rig import rig

        ingredients.append(to_rtlil(rig(core)).encode())
    return ingredients


def train(simulator: Simulator) -> None:
    """Show the compiler what running programs looks like."""
    from sm213.model.random_programs import random_program

    machine, cycles = HardwareMachine(simulator, default_limit=_TRAINING_CYCLES), 0
    for seed in range(_TRAINING_SEEDS, _TRAINING_SEEDS + 200):
        machine.load(assemble(random_program(seed, pieces=150, repeats=2, may_fault=False)))
        machine.run(2000)
        if (cycles := cycles + machine.cycles) > _TRAINING_CYCLES:
            return
