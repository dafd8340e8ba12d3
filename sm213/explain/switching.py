"""A story's gates: how many switch in each cycle, and a drawing of some of them."""

from itertools import pairwise

from sm213 import gates
from sm213.asm import InputError
from sm213.asm.errors import quoted
from sm213.sim.engines import Notify

from .report import table
from .story import Story


def switched(story: Story, netlist: gates.Netlist) -> list[dict[str, int]]:
    """For each cycle and block, the gates that settle on another value than in the cycle before."""
    values = [gates.evaluate(netlist, moment.state) for moment in story.moments]
    return [gates.switched(netlist, before, after) for before, after in pairwise(values)]


def switching_report(story: Story, netlist: gates.Netlist) -> str:
    counts = switched(story, netlist)
    rows = {name: [len(block.gates)] for name, block in netlist.blocks.items()}
    rows = {name: [*size, *(cycle[name] for cycle in counts)] for name, size in rows.items()}
    rows[f"{gates.TOP} (the rest)"] = rows.pop(gates.TOP)
    rows["all"] = [sum(column) for column in zip(*rows.values(), strict=True)]
    cells = [["block", "gates", *(f"{n} {stage}" for n, stage in enumerate(story.stages, 1))]]
    cells += [[name, *(f"{count:,}" for count in row)] for name, row in rows.items()]
    lines = ["Gates and flip-flops that switch in each cycle", "", *table(cells, numbers=True)]
    return "\n".join(lines) + "\n"


def gates_svg(
    story: Story, part: str, bit: int, cycle: int, theme: gates.Theme, notify: Notify | None = None
) -> str:
    """The gates of a block, or those that make a signal, from `bit` up, in one cycle."""
    netlist = gates.load(story.core, notify)
    values = gates.evaluate(netlist, story.moments[cycle].state)
    if part not in netlist.blocks and part not in netlist.signals and "." not in part:
        raise InputError(
            f"error: the {story.core.name} core has no block {quoted(part)}; choose from "
            f"{', '.join(netlist.blocks)}, or name a signal, such as alu.result"
        )
    block, signal = (part, None) if part in netlist.blocks else (None, part)
    when = f"in cycle {cycle} ({story.stages[cycle - 1]}) of {story.encoding.text}"
    try:
        return gates.view(netlist, values, block, signal, bit, theme=theme, when=when).svg
    except InputError as error:
        raise InputError(f"error: {error}") from None
