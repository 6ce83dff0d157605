"""A number format for each group of real values in a kernel, and the guards that make it safe."""
