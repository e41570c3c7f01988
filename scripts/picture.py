"""Terminal screens to a PNG, through headless Chromium."""

import html
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from herdr.terminal import style
from herdr.terminal.cells import cells_of
from herdr.terminal.emulator import Terminal

CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 18, 14
# The sixteen basic colours, then the default text and background.
DARK = """45475a f38ba8 a6e3a1 f9e2af 89b4fa f5c2e7 94e2d5 bac2de
    585b70 f38ba8 a6e3a1 f9e2af 89b4fa f5c2e7 94e2d5 a6adc8 cdd6f4 11111b"""
LIGHT = """5c5f77 d20f39 40a02b df8e1d 1e66f5 ea76cb 179299 acb0be
    6c6f85 d20f39 40a02b df8e1d 1e66f5 ea76cb 179299 bcc0cc 4c4f69 fafafc"""
PAGE = f"""<!doctype html><meta charset=utf-8><style>
body {{ margin: 0; display: flex; flex-wrap: wrap; align-items: flex-start; background: #555 }}
section {{ padding: {MARGIN}px; font: 14.95px/{CELL_HEIGHT}px "DejaVu Sans Mono", monospace }}
div {{ height: {CELL_HEIGHT}px; display: flex; white-space: pre }}
span {{ flex: none; text-align: center }}
</style>"""


class Shot(NamedTuple):
    """`screen` is what `tmux capture-pane -e` prints."""

    screen: str
    cols: int
    rows: int
    palette: str = DARK


def save(path: Path, shots: list[Shot], across: int = 1, scale: float = 1) -> None:
    width = max(shot.cols for shot in shots) * CELL_WIDTH + 2 * MARGIN
    height = max(shot.rows for shot in shots) * CELL_HEIGHT + 2 * MARGIN
    down = -(-len(shots) // across)
    with tempfile.TemporaryDirectory() as directory:
        page = Path(directory, "page.html")
        page.write_text(PAGE + "".join(map(_section, shots)), encoding="utf-8")
        command = [
            shutil.which("chromium") or "google-chrome",
            *("--headless", "--no-sandbox", "--hide-scrollbars", "--disable-background-networking"),
            f"--user-data-dir={directory}",
            f"--force-device-scale-factor={scale}",
            f"--window-size={width * across},{height * down}",
            f"--screenshot={path.absolute()}",
            page.as_uri(),
        ]
        subprocess.run(command, check=True, capture_output=True)


def _section(shot: Shot) -> str:
    terminal = Terminal(shot.cols, shot.rows, 100_000)
    terminal.feed(shot.screen.removesuffix("\n").replace("\n", "\r\n").encode())
    palette = [f"#{colour}" for colour in shot.palette.split()]
    rows = "".join(
        f"<div>{''.join(_run(look, text, palette) for look, text in line)}</div>"
        for line in terminal.viewport()
    )
    size = f"width:{shot.cols * CELL_WIDTH}px"
    return f'<section style="{size};background:{palette[-1]}">{rows}</section>'


def _run(look: str, text: str, palette: list[str]) -> str:
    """Each cell is a box of its own, so that no font's widths can shift a border."""
    pen = style.decode(look)
    colours = [
        _css(pen.foreground, palette) or palette[-2],
        _css(pen.background, palette) or palette[-1],
    ]
    front, back = reversed(colours) if pen.reverse else colours
    css = f"color:{front}{'99' * pen.dim};background:{back};font-weight:{700 if pen.bold else 400}"
    css += ";font-style:italic" * pen.italic + ";text-decoration:underline" * bool(pen.underline)
    cells = cells_of(text)
    return "".join(
        f'<span style="{css};width:{CELL_WIDTH * (1 if after else 2)}px">{html.escape(cell)}</span>'
        for cell, after in zip(cells, [*cells[1:], " "], strict=True)
        if cell
    )


def _css(colour: style.Colour, palette: list[str]) -> str | None:
    if isinstance(colour, int):
        if colour < 16:
            return palette[colour]
        cube = [(colour - 16) // step % 6 for step in (36, 6, 1)]
        levels = (
            [8 + (colour - 232) * 10] * 3 if colour >= 232 else [n and 55 + 40 * n for n in cube]
        )
        return "#" + bytes(levels).hex()
    return colour and "#" + bytes(colour).hex()
