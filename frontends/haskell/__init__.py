"""Reads a small subset of Haskell."""
