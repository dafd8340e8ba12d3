"""Runs programs on a core's gates, by compiling them as the compiled engine's cells."""

from functools import lru_cache
from typing import Any

from sm213.engine.cache import cached
from sm213.engine.compiled import Executable
from sm213.sim.cores import Core
from sm213.sim.engines import Notify

from .packing import packed
from .synthesis import ingredients, synthesized


@lru_cache(maxsize=4)
def compile_gates(core: Core, notify: Notify | None = None) -> Executable:
    """Machine code for the core's gates on its test bench, from the cache if it is there."""
    key = ingredients(core, "engine.py", "packing.py")
    return cached(key, lambda: compile_netlist(synthesized(core, notify), core))


def compile_netlist(netlist: dict[str, Any], core: Core) -> Executable:
    """Machine code for what `synthesized` gives, which this uses up."""
    from amaranth.hdl import Fragment

    from sm213.engine.build import build_circuit
    from sm213.engine.netlist import read_netlist
    from sm213.sim.rig import rig

    for module in netlist["modules"].values():
        module["cells"] = packed(module)
        for cell in module["cells"].values():
            if cell["type"] == "$check":  # an `Assert` names its line if it fails
                file, _, line = cell["attributes"]["src"].rpartition(":")
                cell["attributes"]["src"] = f"{netlist['files'].get(file, file)}:{line}"
    design = rig(core)  # for its probes and its RAM
    Fragment.get(design.top, None)  # Amaranth warns of a design that is never elaborated
    return build_circuit(read_netlist(netlist, design), design)
