"""Giving every operation a cycle, and a unit or a RAM port."""
