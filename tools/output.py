"""Writes the result whole or not at all."""

import os
import re
import shutil
from pathlib import Path

from ..semantics import CompileError

_DESCRIPTORS = {None: 1, "-": 1, "/dev/stdout": 1, "/dev/stderr": 2}


def write_output(data: bytes, name: str | None) -> None:
    try:
        if (descriptor := _descriptor(name)) is not None:  # Others share it, so its file must stay.
            print(end="", flush=True)  # What a pass has printed comes first.
            with open(descriptor, "wb", closefd=False) as stream:
                stream.write(data)
        elif name and (os.path.isfile(name) or not (os.path.exists(name) or name.endswith("/"))):
            _replace(Path(name).resolve(), data)
        else:  # Such as /dev/null, or a pipe.
            with open(name or "", "wb") as stream:
                stream.write(data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CompileError(f"cannot write {name or 'the output'}: {error.strerror}") from None


def _descriptor(name: str | None) -> int | None:
    numbered = re.fullmatch(r"/(?:dev|proc/self)/fd/(\d{1,6})", name or "")
    return int(numbered[1]) if numbered else _DESCRIPTORS.get(name)


def _replace(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(data)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
