"""The operators that designs are made of: their Verilog, and their delay and area in a technology."""
