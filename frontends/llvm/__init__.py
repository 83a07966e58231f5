"""Imports LLVM IR. llvmlite parses and verifies it, and these modules read the form that it prints."""
