"""The clipboard, notifications, sounds and browser, against stand-ins for their programs."""

import os
import sys
import wave

import pytest
import trio

from herdr.host import browser, clipboard, notify, sound

pytestmark = pytest.mark.skipif(sys.platform == "darwin", reason="macOS has other programs")
TERMINAL_MARKS = ("KITTY", "GHOSTTY", "WEZTERM", "ITERM", "TERM", "LC_TERMINAL")
DISPLAY_MARKS = ("DISPLAY", "WAYLAND", "WSL", "VSCODE", "BROWSER")


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a shell script on an otherwise empty PATH; gives the file that it may write."""
    for name in list(os.environ):
        if name.startswith(TERMINAL_MARKS + DISPLAY_MARKS):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", str(tmp_path))

    def write(name, script):
        (tmp_path / name).write_text(f'#!/bin/sh\nPATH=/bin:/usr/bin out="$0.out"\n{script}\n')
        (tmp_path / name).chmod(0o755)
        return tmp_path / f"{name}.out"

    return write


async def test_copying_takes_the_first_program_that_works_else_the_terminal(install, monkeypatch):
    install("xclip", "exit 1")
    copied = install("xsel", 'cat > "$out"')
    assert await clipboard.copy("é") == "\x1b]52;c;w6k=\a"
    monkeypatch.setenv("DISPLAY", ":none")
    assert await clipboard.copy("é") == ""
    assert copied.read_text() == "é"
    monkeypatch.setenv("SSH_TTY", "/dev/pts/9")
    assert await clipboard.copy("x") == "\x1b]52;c;eA==\a"


async def test_a_flood_of_copies_starts_few_programs_and_the_last_one_wins(install, monkeypatch):
    monkeypatch.setenv("DISPLAY", ":none")
    copied = install("xclip", 'cat >> "$out"')
    copier = clipboard.Copier(lambda _: None)
    async with trio.open_nursery() as nursery:
        for _ in range(200):
            nursery.start_soon(copier.copy, "early ")
        await trio.lowlevel.checkpoint()
        await trio.lowlevel.checkpoint()
        await copier.copy("last")
    assert copied.read_text() in ("early last", "early early last")


async def test_only_a_picture_is_read_as_one(install, monkeypatch):
    monkeypatch.setenv("DISPLAY", ":none")
    install("xclip", "echo text")
    assert await clipboard.read_image() is None
    install("xclip", r"printf '\211PNG..'")
    assert await clipboard.read_image() == b"\x89PNG.."


@pytest.mark.parametrize(
    ("variable", "value", "expected"),
    [
        ("TERM", "xterm-256color", None),
        ("TERM_PROGRAM", "iTerm.app", "\x1b]9; 4;1: ]0;x\x1b\\"),
        ("TERM", "xterm-kitty", "\x1b]99;i=1:d=0;4;1\x1b\\\x1b]99;i=1:p=body;]0;x\x1b\\"),
    ],
)
def test_a_terminal_notification_stays_text(install, monkeypatch, variable, value, expected):
    monkeypatch.setenv(variable, value)
    assert notify.terminal_sequence("4;1\a", "\x1b]0;x") == expected


async def test_a_file_that_does_not_play_falls_back_to_the_chime(install, tmp_path):
    played = install("pw-play", 'case $1 in *.wav) cp "$1" "$out";; *) exit 1;; esac')
    await sound.play("done", tmp_path / "broken.mp3")
    with wave.open(str(played)) as chime:
        assert 0.2 < chime.getnframes() / chime.getframerate() < 1
        assert any(chime.readframes(1000))


async def test_only_web_addresses_reach_the_browser(install):
    assert not await browser.open_link("https://a.test/")
    opened = install("xdg-open", 'echo "$@" >> "$out"')
    assert not await browser.open_link("file:///etc/passwd")
    assert await browser.open_link("https://a.test/$(x)")
    assert opened.read_text() == "https://a.test/$(x)\n"
