"""The parts of `hoopl-to-llvm`: what all lowerings share, and the lowerings of each dialect."""
