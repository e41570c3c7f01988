"""Pictures from a remote client's clipboard, which an agent here can only take as a file."""

import os
from pathlib import Path

from herdr.host.files import make_private_directory, remove_older_than, write_atomically
from herdr.host.paths import SessionPaths
from herdr.model import Refused

KEPT_SECONDS = 24 * 3600


def save_image(paths: SessionPaths, png: bytes) -> str:
    """The new file's path. Those from over a day ago go."""
    directory = Path(paths.file("pasted-images"))
    path = directory / f"{os.urandom(6).hex()}.png"
    try:
        make_private_directory(directory)
        remove_older_than(directory, KEPT_SECONDS)
        write_atomically(path, png)
    except OSError as error:
        raise Refused("image_not_saved", f"cannot write {path}: {error.strerror}") from None
    return str(path)
