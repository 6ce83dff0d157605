"""Guessing from a project's files how it is built. Nothing is run, and nothing written."""
