"""The `a3d` command."""
