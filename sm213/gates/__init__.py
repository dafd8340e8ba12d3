"""A core as simple gates and flip-flops: their values, drawings of them, and why a bit is 0 or 1.

    netlist = gates.load("multicycle")                      # synthesizes once, then cached
    values = gates.evaluate(netlist, signals.state(session))  # sm213.debugger.signals
    values = gates.evaluate(netlist, simulator.state())     # or any `Compiled` core
    gates.switched(netlist, earlier, values)                # {"alu": 41, ...}
    netlist.blocks["alu"].signals                           # what `view` can show of a block
    gates.view(netlist, values, "alu", bit=2).svg
    gates.view(netlist, values, signal="result").svg        # in whichever block makes it
    cone = gates.why(netlist, values, netlist.net("alu.result", 3))
    cone.sentence, gates.why_svg(netlist, values, cone)
    gates.source(netlist, cone.steps[0].gate)
    netlist.find("result")                                  # signals, best first

Blocks have their names in the core (`alu`, `pc`, ...), and what lies between them is the block
`core`. Signals have the names that waveforms use, and there are more, such as `alu.left`. Gates
and nets are numbers, which last only as long as hdl/ stays the same. A wrong name or number
raises `InputError`, and so does a missing `gates` extra.

In an SVG, `.gate` elements have `data-gate`. Those, `.bit` (a name with its value) and `.wire`
elements have `data-net` and `data-value`, and `data-signal` and `data-bit` if the net has a name.
Gates and bits take keyboard focus. The colours are the CSS variables `--gates-NAME`, for each name
in `COLOURS`. The SVG carries its own <style>.

`synthesis` runs Yosys on what `lines` writes, `reader` makes a `model.Netlist` of its output, and
`engine` runs programs on it. `slices` and `cone` choose gates, `layout` places them, `labels` and
`conditions` name their nets, `drawing` writes the SVG, and `views` puts those together.
"""

from .cone import Cause, Step, Why
from .drawing import COLOURS, Theme
from .model import TOP, Block, Gate, Netlist, Signal, Values, evaluate, switched
from .views import Source, View, load, source, view, why, why_svg

__all__ = [
    "COLOURS",
    "TOP",
    "Block",
    "Cause",
    "Gate",
    "Netlist",
    "Signal",
    "Source",
    "Step",
    "Theme",
    "Values",
    "View",
    "Why",
    "evaluate",
    "load",
    "source",
    "switched",
    "view",
    "why",
    "why_svg",
]
