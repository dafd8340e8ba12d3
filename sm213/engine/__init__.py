"""Clocks any synchronous Amaranth design. Nothing in this package knows about SM213.

`design` says what to simulate and `simulator` what can be done with it. `interpreted` does it with
Amaranth's own simulator. `compiled` does it with machine code, which `build` makes in five steps:
`rtlil` (Amaranth to cells), `netlist` (cells to a `graph` of word operations), `tables` (decoders
as lookups), `specialise` (a copy of the logic for each common situation) and `wasm` (the copies as
a WebAssembly module).
"""
