"""From C++ through clang and LLVM to the engine's IR."""
