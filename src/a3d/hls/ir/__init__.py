"""The engine's own intermediate representation: what it is, what it means and how to edit it."""
