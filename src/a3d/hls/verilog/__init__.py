"""The Verilog text of a bound design."""
