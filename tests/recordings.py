"""Recordings of real agents and programs, with the screens expected at their markers."""

import gzip
import json
from pathlib import Path

DIRECTORY = Path(__file__).parent / "data" / "recordings"
NAMES = sorted(path.name.split(".")[0] for path in DIRECTORY.glob("*.cast*"))


class Recording:
    """`events` are [seconds, code, data]; a marker's `event` is an index into them."""

    def __init__(self, name):
        [path] = DIRECTORY.glob(f"{name}.cast*")
        raw = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        header, *self.events = map(json.loads, filter(None, raw.split(b"\n")))
        self.size = header["width"], header["height"]
        self.screens = json.loads((DIRECTORY / f"{name}.screens.json").read_bytes())
        self.markers = self.screens["markers"]

    def output(self, start, end):
        """What was printed between two events."""
        return "".join(data for _, code, data in self.events[start:end] if code == "o").encode()

    def index_of(self, label):
        """The event of the first marker whose label starts so."""
        return next(each["event"] for each in self.markers if each["label"].startswith(label))
