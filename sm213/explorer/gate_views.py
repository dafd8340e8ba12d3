"""The gates that the page has asked to see, with their values in the present cycle."""

import re
import threading
from concurrent.futures import Future, wait

from sm213 import gates
from sm213.asm import InputError
from sm213.asm.errors import quoted
from sm213.debugger import signals
from sm213.debugger.session import Session
from sm213.sim.engines import Notify

from .fields import Fields, Json

#: How long a request waits for the gates. If they take longer, the page asks again.
PATIENCE = 0.5


class GateViews:
    def __init__(self, notify: Notify | None) -> None:
        self._notify = notify
        self._netlists: dict[str, Future[gates.Netlist]] = {}

    def _start_loading(self, core: str) -> None:
        """A first synthesis takes seconds, in which the rest of the page should work."""
        future = self._netlists[core] = Future()

        def load() -> None:
            try:
                future.set_result(gates.load(core, self._notify))
            except Exception as error:
                future.set_exception(error)

        threading.Thread(target=load, daemon=True).start()
        wait([future], PATIENCE)

    def show(self, core: str, session: Session, wanted: Fields) -> Json:
        """A drawing, or else what is `missing` for one, or that it is `waiting` for synthesis."""
        if core not in self._netlists:
            self._start_loading(core)
        if not self._netlists[core].done():
            return {"waiting": True}
        try:
            netlist = self._netlists[core].result()
        except InputError as error:
            return {"missing": str(error).removeprefix("error: ")}
        values = gates.evaluate(netlist, signals.state(session))
        try:
            return _drawing(netlist, values, wanted)
        except InputError as error:
            return _drawing(netlist, values, Fields({"block": "alu"})) | {"error": str(error)}


def _found(netlist: gates.Netlist, text: str) -> Fields:
    """What a search for `result` or `alu.result[3]` asks to see."""
    bit = re.search(r"\[([0-9]{1,3})\]\s*$", text)
    matches = netlist.find(text[: bit.start()] if bit else text, 1)
    if not matches:
        raise InputError(f"the {netlist.core} core has no signal like {quoted(text)}")
    return Fields({"signal": matches[0].name} | ({"bit": int(bit[1]), "why": 1} if bit else {}))


def _drawing(netlist: gates.Netlist, values: gates.Values, wanted: Fields) -> Json:
    """Some bits of a `signal` or a `block`; with `why`, the cone of that `bit` or of a `net`."""
    chosen = wanted.number("gate") if "gate" in wanted else None
    if "find" in wanted:
        wanted = _found(netlist, wanted.text("find"))
    name, block, bit = wanted.text("signal", ""), wanted.text("block", ""), wanted.number("bit", 0)
    if "why" in wanted:
        net = netlist.net(name, bit) if name else wanted.number("net")
        answer = gates.why(netlist, values, net, name and netlist.signal(name).bit_name(bit))
        svg, bits = gates.why_svg(netlist, values, answer), range(bit, bit + 1)
        maker = netlist.driver.get(net)
        block = gates.TOP if maker is None else netlist.gates[maker].block
    else:
        svg, block, name, bits, _ = gates.view(netlist, values, block, name, bit)
    shown = {
        "svg": svg,
        "why": "why" in wanted,
        "block": block,
        "signal": name,
        "bits": [values[net] for net in netlist.signal(name).nets] if name else [],
        "first": bits.start,
        "count": len(bits),
        "blocks": {each.name: len(each.gates) for each in netlist.blocks.values()},
        "own": netlist.block(block).signals,
        "names": list(netlist.signals),
    }
    if chosen is not None:
        source, gate = gates.source(netlist, chosen, around=2), netlist.gates[chosen]
        about = {"called": gate.called, "net": gate.output, "value": values[gate.output]}
        shown["source"] = source._asdict() | about
    return shown
