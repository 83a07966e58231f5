"""Writes the result whole or not at all."""

import os
import shutil
import sys
from pathlib import Path

from ..semantics import CompileError


def write_output(data: bytes, name: str | None) -> None:
    if name is None or name == "-":
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
        return
    try:
        if os.path.exists(name) and not os.path.isfile(name):  # Such as /dev/null, or a pipe.
            Path(name).write_bytes(data)
        else:
            _replace(Path(name).resolve(), data)
    except OSError as error:
        raise CompileError(f"cannot write {name}: {error.strerror}") from None


def _replace(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(data)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
