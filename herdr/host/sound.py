"""Playing a sound file, or one of the two built-in chimes."""

import contextlib
import math
import struct
import tempfile
import wave
from functools import cache
from pathlib import Path

from herdr.host.desktop import MACOS, first_that_works

# Notes in hertz: finishing resolves upwards, a request knocks twice.
CHIMES = {"done": (659.3, 987.8), "request": (880.0, 880.0)}
_RATE = 22050
_NOTE_SECONDS = 0.16
_LONGEST_SECONDS = 15
# Not aplay: it plays a compressed file as noise.
_PLAYERS = [
    ["paplay"],
    ["pw-play"],
    ["ffplay", "-nodisp", "-autoexit", "-loglevel", "quiet"],
    ["mpg123", "-q"],
    ["mpv", "--no-video", "--really-quiet"],
]


async def play(chime: str, instead: Path | None = None) -> None:
    """Play `instead`, an absolute path, or the chime if there is none or it does not play."""
    if instead and await _play_file(instead):
        return
    with contextlib.suppress(OSError), tempfile.TemporaryDirectory(prefix="herdr-") as directory:
        path = Path(directory, f"{chime}.wav")
        with wave.open(str(path), "wb") as file:
            file.setparams((1, 2, _RATE, 0, "NONE", ""))
            file.writeframes(_frames(CHIMES[chime]))
        await _play_file(path)


async def _play_file(path: Path) -> bool:
    players = [["afplay"]] if MACOS else _PLAYERS
    commands = [
        [*player, str(path)] for player in players if player[0] != "mpg123" or path.suffix != ".wav"
    ]
    return await first_that_works(commands, timeout=_LONGEST_SECONDS) is not None


@cache
def _frames(notes: tuple[float, ...]) -> bytes:
    times = [index / _RATE for index in range(int(_RATE * _NOTE_SECONDS))]
    samples = [
        # A short attack and a decay to nothing, so that neither end clicks.
        int(9000 * min(t * 200, (1 - t / _NOTE_SECONDS) ** 2) * math.sin(math.tau * note * t))
        for note in notes
        for t in times
    ]
    return struct.pack(f"={len(samples)}h", *samples)
