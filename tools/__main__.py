"""The process of `opt-tool`. Most of what it makes lives to the end, so it seldom looks for garbage."""

import gc
import sys

_COLLECTION_THRESHOLD = 2_000_000
"""In new objects. Python's own is 700, which makes the imports alone a fifth slower."""


def command() -> int:
    gc.set_threshold(_COLLECTION_THRESHOLD)
    from .opt_tool import main

    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(command())
