"""Design-space exploration: the space, its points, and the choice of those that are verified."""
