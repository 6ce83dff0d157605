"""The cell library, FPGA family or board that designs are mapped to, and the Yosys recipe for it."""
