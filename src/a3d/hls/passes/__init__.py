"""Passes from IR to IR, one to a file. Each edits a kernel in place and keeps its meaning."""
