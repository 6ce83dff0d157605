"""From a schedule to a netlist, and its estimated area."""
