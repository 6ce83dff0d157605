"""How often each branch is taken, found by running the IR as native code."""
