"""Language-model agents, which take over where the tools stop, under the same checks."""
