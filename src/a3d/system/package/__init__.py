"""What a package holds besides the Verilog, the driver and the self-test."""
