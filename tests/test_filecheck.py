"""Runs the lit suite, so that one command runs every test."""

import subprocess
import sys
from pathlib import Path


def test_lit_suite():
    command = [Path(sys.executable).parent / "lit", "--verbose", Path(__file__).parent / "filecheck"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
