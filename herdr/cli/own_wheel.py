"""This very copy as a wheel, so that a host needs no access to where it came from."""

import hashlib
import io
import zipfile
from pathlib import Path

import herdr
from herdr.cli.errors import Failure
from herdr.host import installation

NAME = f"herdr-{herdr.__version__}-py3-none-any.whl"


def digest() -> str:
    """The same for copies whose files are the same."""
    return hashlib.sha256(repr(_package_files()).encode()).hexdigest()


def build() -> bytes:
    installed = installation.this_copy()
    if installed is None:
        raise Failure("herdr: only a copy that is installed can be sent to a host")
    files = _package_files()
    about = f"herdr-{herdr.__version__}.dist-info"
    for name in ("METADATA", "WHEEL", "entry_points.txt"):
        files[f"{about}/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{about}/{installation.SENT_FILE}"] = installation.sent_record(installed, digest())
    record = f"{about}/RECORD"
    files[record] = "".join(f"{name},,\n" for name in [*files, record]).encode()
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return wheel.getvalue()


def _package_files() -> dict[str, bytes]:
    package = Path(herdr.__file__).parent
    return {
        str(path.relative_to(package.parent)): path.read_bytes()
        for path in sorted(package.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
