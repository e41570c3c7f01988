"""Other programs that some tests drive."""

import os
import shutil

import pytest


def need(program):
    """The path of `program`. Without it the test skips, or fails where CI has installed it."""
    path = shutil.which(program, path=os.environ["PATH"] + ":/usr/sbin")
    if path is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"{program} is not installed")
    return path
