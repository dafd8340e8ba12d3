"""Where things lie in a compiled design's WebAssembly memory, mostly in 8-byte slots."""

from typing import NamedTuple

#: The name of the external RAM among the memories.
EXTERNAL_RAM = "external RAM"

#: Registers of up to 32 bits come first, as the shortest machine instructions reach these bytes.
NEAR_BYTES = 256

# The next slots are how the host and the compiled code talk.
CYCLES_LEFT = 32  #: in: the cycles to run; out: those that were not needed
FINISHED = 33  #: out: `until` ended the run
TRACING = 34  #: in: record each cycle
LOGGING = 35  #: in: record events
TRACE_END = 36  #: out: the byte after the last row recorded
EVENTS_END = 37
SINCE_EVENT = 38  #: the logged cycles since the last event
FIRST_FREE = 39

#: How many cycles one run can record.
TRACE_ROWS = 2048
EVENT_ROWS = 32768


class Layout(NamedTuple):
    """The slots of one design. It travels with the compiled code, as JSON."""

    state: dict[str, int]  #: each register and input, as the address of its first byte
    widths: dict[str, int]  #: the width of each of those, and of each memory
    memories: dict[str, int]  #: the first slot of each
    depths: dict[str, int]  #: its words
    now: int  #: a row of the probes' present values; all that is before it is the design's state
    trace: int
    events: int
    tables: list[tuple[int, int]]  #: each table of decoded signals, and the bytes in its rows
    end: int
    messages: list[tuple[str, str, str, int]]  #: the fields of each `messages.Message`
