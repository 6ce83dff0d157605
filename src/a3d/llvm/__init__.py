"""A reader of LLVM text IR for 64-bit Linux, as the pinned clang and opt print it."""
