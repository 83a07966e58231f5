"""The names of the built-in phases. They stand apart so that the table of passes need import nothing else."""

GRAPHS = "graphs"
"""The phase of a module that names none: functions of blocks, in any dialect."""
FUNCTIONAL = PARSED, TYPED, SPECIALIZED, LIFTED = "parsed", "typed", "specialized", "lifted"
