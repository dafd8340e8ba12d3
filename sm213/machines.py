"""Makes a machine from a core and an engine. Each engine imports only what it needs."""

from .asm import InputError
from .sim.cores import Core
from .sim.engines import COMPILED_LIMIT, Notify, compile_core
from .sim.hardware import HardwareMachine
from .sim.machine import Machine
from .sim.model_machine import ModelMachine

ENGINES = ("compiled", "amaranth", "gates", "model")

GATES_LIMIT = 10_000_000
_GATES_BATCH = 250_000


def make_machine(core: Core, engine: str, notify: Notify | None = None) -> Machine:
    """A machine with nothing loaded."""
    if engine == "model":
        return ModelMachine()
    if engine == "amaranth":
        from .engine.interpreted import Interpreted
        from .sim.rig import rig

        return HardwareMachine(Interpreted(rig(core)), default_limit=30_000)
    if engine == "compiled":
        from .engine.compiled import Compiled

        return HardwareMachine(Compiled(compile_core(core, notify)), COMPILED_LIMIT)
    if engine == "gates":
        from .engine.compiled import Compiled
        from .gates.engine import compile_gates

        simulator = Compiled(compile_gates(core, notify))
        simulator.batch = _GATES_BATCH
        return HardwareMachine(simulator, GATES_LIMIT)
    raise InputError(f"error: there is no engine {engine!r}; choose from {', '.join(ENGINES)}")
