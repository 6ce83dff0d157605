"""A kernel seen from outside: its ports, the data on them for one call, and the way to run it on that data."""
