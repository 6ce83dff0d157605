"""The built-in HLS engine: from a C++ kernel to scheduled, bound and estimated Verilog."""
