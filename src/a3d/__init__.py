"""From a C or C++ application to verified Verilog accelerators."""
