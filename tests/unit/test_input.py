"""Keys, mouse, paste and focus: decoded from a host terminal and encoded for a pane."""

import re
import subprocess

import pytest

from herdr.terminal import decoder
from herdr.terminal.decoder import (
    HostCellSize,
    HostColour,
    HostScheme,
    InputDecoder,
    OversizedPaste,
)
from herdr.terminal.keys import (
    ALT,
    CTRL,
    NUM_LOCK,
    SHIFT,
    Focus,
    Key,
    Paste,
    encode_focus,
    encode_key,
    encode_paste,
    format_key,
    parse_key,
)
from herdr.terminal.modes import Modes
from herdr.terminal.mouse import Mouse, encode_mouse
from tests.programs import need


def decode(data):
    reader = InputDecoder()
    return reader.feed(data) + reader.flush()


@pytest.mark.parametrize(
    ("spelling", "legacy", "level_1", "level_2", "kitty"),
    [
        ("a", "a", "a", "a", "a"),
        ("A", "A", "A", "A", "A"),
        ("+", "+", "+", "+", "+"),
        ("double-quote", '"', '"', '"', '"'),
        ("Enter", "\r", "\r", "\r", "\r"),
        ("shift+enter", "\r", "^[27;2;13~", "^[27;2;13~", "^[13;2u"),
        ("alt+enter", "^\r", "^\r", "^[27;3;13~", "^[13;3u"),
        ("esc", "^", "^", "^", "^[27u"),
        ("shift+tab", "^[Z", "^[Z", "^[Z", "^[9;2u"),
        ("bs", "\x7f", "\x7f", "\x7f", "\x7f"),
        ("C-c", "\x03", "\x03", "^[27;5;99~", "^[99;5u"),
        (" c + Control ", "\x03", "\x03", "^[27;5;99~", "^[99;5u"),
        ("ctrl+space", "\0", "\0", "^[27;5;32~", "^[32;5u"),
        ("ctrl+comma", ",", "^[27;5;44~", "^[27;5;44~", "^[44;5u"),
        ("ctrl+shift+a", "\x01", "\x01", "^[27;6;65~", "^[97;6u"),
        ("cmd+c", "", "^[27;9;99~", "^[27;9;99~", "^[99;9u"),
        ("ctrl+left", "^[1;5D", "^[1;5D", "^[1;5D", "^[1;5D"),
        ("pagedown", "^[6~", "^[6~", "^[6~", "^[6~"),
        ("f1", "^OP", "^OP", "^OP", "^[P"),
        ("f3", "^OR", "^OR", "^OR", "^[13~"),
        ("f13", "^[1;2P", "^[1;2P", "^[1;2P", "^[57376u"),
        ("kp_enter", "\r", "\r", "\r", "^[57414u"),
        ("left_shift", "", "", "", ""),
    ],
)
def test_a_key_follows_the_keyboard_mode(spelling, legacy, level_1, level_2, kitty):
    key = parse_key(spelling)
    each = [Modes(), Modes(modify_other_keys=1), Modes(modify_other_keys=2), Modes(kitty_flags=1)]
    sent = [encode_key(key, mode).decode().replace("\x1b", "^") for mode in each]
    assert sent == [legacy, level_1, level_2, kitty]
    assert parse_key(format_key(key)) == key


@pytest.mark.parametrize(
    ("key", "mode", "expected"),
    [
        (Key("up"), {"application_cursor": True}, b"\x1bOA"),
        (Key("up"), {"application_cursor": True, "kitty_flags": 1}, b"\x1b[A"),
        (Key("enter"), {"newline_mode": True}, b"\r\n"),
        (Key("kp_5"), {"application_keypad": True}, b"\x1bOu"),
        (Key("kp_5", NUM_LOCK), {"application_keypad": True}, b"5"),
        (Key("с", CTRL, base="c"), {}, b"\x03"),
        (Key("с", CTRL, base="c"), {"kitty_flags": 5}, b"\x1b[1089::99;5u"),
        (Key("a", kind="release"), {}, b""),
        (Key("a", kind="release"), {"kitty_flags": 1}, b""),
        (Key("a", kind="release"), {"kitty_flags": 3}, b"\x1b[97;1:3u"),
        (Key("enter", kind="release"), {"kitty_flags": 3}, b""),
        (Key("up", kind="repeat"), {"kitty_flags": 3}, b"\x1b[1;1:2A"),
        (Key("up", kind="repeat"), {"kitty_flags": 1}, b"\x1b[A"),
        (Key("a"), {"kitty_flags": 24}, b"\x1b[97;;97u"),
        (Key("a", SHIFT), {"kitty_flags": 31}, b"\x1b[97:65;2;65u"),
        (Key("left_shift", SHIFT), {"kitty_flags": 8}, b"\x1b[57441;2u"),
    ],
)
def test_finer_modes(key, mode, expected):
    assert encode_key(key, Modes(**mode)) == expected


@pytest.mark.parametrize("spelling", ["", "ctrl", "ctrl+", "a+b", "f99", "entre", "\x01"])
def test_a_bad_key_is_named_in_the_error(spelling):
    with pytest.raises(ValueError) as error:
        parse_key(spelling)
    assert repr(spelling) in str(error.value)


@pytest.mark.parametrize(
    ("data", "events"),
    [
        (b"\r\n\b\x7f", [Key("enter"), Key("j", CTRL), Key("h", CTRL), Key("backspace")]),
        ("Aé界".encode(), [Key("a", SHIFT), Key("é"), Key("界")]),
        (b"\x1b\x1b", [Key("esc"), Key("esc")]),
        (b"\x1b[", [Key("[", ALT)]),
        (b"\x1b]x", [Key("]", ALT), Key("x")]),
        (b"\x1bOA\x1b[1;5A\x1b[[B", [Key("up"), Key("up", CTRL), Key("f2")]),
        (b"\x1b[13;2u\x1b[27;2;13~", [Key("enter", SHIFT)] * 2),
        (b"\x1b[27;6;65~\x1b[97:65;6u", [Key("a", CTRL | SHIFT)] * 2),
        (b"\x1b[47:63;2:3u", [Key("/", SHIFT, "release", "?")]),
        (b"\x1b[I\x1b[O", [Focus(True), Focus(False)]),
        (b"\x1b[<35;3;4M", [Mouse("move", "none", 2, 3)]),
        (b"\x1b[<18;1;1m", [Mouse("release", "right", 0, 0, CTRL)]),
        (b"\x1b[M`\xff!", [Mouse("press", "wheel_up", 222, 0)]),
        (b"\x1b]11;rgb:ffff/8080/00\x1b\\", [HostColour("background", (255, 128, 0))]),
        (b"\x1b]4;3;rgb:f/0/0\x07", [HostColour(3, (255, 0, 0))]),
        (b"\x1b[?997;2n\x1b[6;20;10t", [HostScheme(False), HostCellSize(10, 20)]),
        (b"\x1b[?62;22c\x1b[?1u\x1bP>|xterm\x1b\\\x1b[?2026;2$y\x1b[5;7R", []),
        (b"\x1b[200~a\r\x1b[Ab\x1b[201~c", [Paste("a\r\x1b[Ab"), Key("c")]),
    ],
)
def test_decoding(data, events):
    assert decode(data) == events


def test_a_pause_does_not_break_a_sequence_or_a_paste():
    reader = InputDecoder()
    events = []
    for piece in (b"\x1b[<0;1", b"0;5M\x1b[200~one\x1b", b"[201~"):
        events += reader.feed(piece) + reader.flush()
    assert events == [Mouse("press", "left", 9, 4), Paste("one")]


@pytest.mark.parametrize("extra", [0, 1])
def test_a_paste_is_whole_up_to_the_limit_and_refused_beyond(extra):
    text = "x" * (decoder.MAX_PASTE_BYTES + extra)
    data, reader = f"\x1b[200~{text}\x1b[201~a".encode(), InputDecoder()
    events = [e for at in range(0, len(data), 4096) for e in reader.feed(data[at : at + 4096])]
    assert events == [OversizedPaste() if extra else Paste(text), Key("a")]


def test_paste_and_focus_follow_their_modes():
    bracketed = Modes(bracketed_paste=True)
    assert encode_paste("a\nb", Modes()) == b"a\nb"
    assert encode_paste("a\x1b[201~b", bracketed) == b"\x1b[200~ab\x1b[201~"
    assert encode_paste("\x1b[20\x1b[201~1~rm", bracketed) == b"\x1b[200~[201~rm\x1b[201~"
    assert encode_focus(True, Modes()) == b""
    assert encode_focus(False, Modes(focus_reports=True)) == b"\x1b[O"


@pytest.mark.parametrize(
    ("mouse", "tracking", "encoding", "expected"),
    [
        (Mouse("press", "left", 0, 0), 0, 1006, b""),
        (Mouse("press", "middle", 1, 2, CTRL), 9, 0, b'\x1b[M!"#'),
        (Mouse("release", "left", 1, 2), 9, 0, b""),
        (Mouse("release", "right", 1, 2), 1000, 0, b'\x1b[M#"#'),
        (Mouse("release", "right", 1, 2, ALT), 1000, 1006, b"\x1b[<10;2;3m"),
        (Mouse("drag", "left", 1, 2), 1000, 1006, b""),
        (Mouse("drag", "left", 1, 2), 1002, 1006, b"\x1b[<32;2;3M"),
        (Mouse("move", "none", 1, 2), 1002, 1006, b""),
        (Mouse("move", "left", 1, 2), 1003, 1006, b"\x1b[<35;2;3M"),
        (Mouse("press", "left", 300, 0), 1000, 0, b""),
        (Mouse("press", "left", 300, 0), 1000, 1005, "\x1b[M ō!".encode()),
        (Mouse("press", "wheel_down", 1, 2), 1000, 1016, b"\x1b[<65;16;51M"),
    ],
)
def test_mouse_reports(mouse, tracking, encoding, expected):
    mode = Modes(mouse_tracking=tracking, mouse_encoding=encoding)
    assert encode_mouse(mouse, mode, cell_size=(10, 20)) == expected


def test_keys_are_what_the_panes_terminfo_entry_promises():
    listing = subprocess.check_output([need("infocmp"), "-1x", "xterm-256color"], text=True)
    promised = dict(re.findall(r"\t(\w+)=(.*),", listing.replace(r"\E", "\x1b")))
    names = {f"kf{number}": f"f{number}" for number in range(1, 36)} | {"kcbt": "shift+tab"}
    plain = "kcuu1 kcud1 kcub1 kcuf1 khome kend kich1 kdch1 kpp knp"
    keys = "up down left right home end insert delete pageup pagedown"
    modified = "kUP kDN kLFT kRIT kHOM kEND kIC kDC kPRV kNXT"
    for one, key, other in zip(plain.split(), keys.split(), modified.split(), strict=True):
        names |= {
            one: key,
            other: f"shift+{key}",
            f"{other}3": f"alt+{key}",
            f"{other}5": f"C-{key}",
        }
    mode = Modes(application_cursor=True, application_keypad=True)
    for capability, spelling in (names | {"kent": "kp_enter"}).items():
        sent = promised[capability].encode()
        assert encode_key(parse_key(spelling), mode) == sent
        assert encode_key(*decode(sent), mode) == sent
