"""Analyses, rewrites and lowerings. `table` names them, and imports each only when it is used."""
