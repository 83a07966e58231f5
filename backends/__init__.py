"""IR to something else: LLVM text, machine code, or `.proc`."""
