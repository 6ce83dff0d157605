"""From a kernel and its callees in LLVM IR to one flat function whose every memory access has a known region."""
