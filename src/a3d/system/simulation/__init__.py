"""A system under Verilator, with a model of the board's memory, behind the real driver."""
