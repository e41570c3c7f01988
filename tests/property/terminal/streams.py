"""Output for a terminal, made from any source of randomness: hypothesis's or the fuzzer's."""

WORDS = ["a", "bc", "word ", "  ", "a longer run of text", "é", "─│", "漢", "漢字かな", "🚀"]
CLUSTERS = [
    *("e\u0301", "\u0301", "⚠\ufe0f", "\ufe0f", "\u200d", "👩\u200d💻", "👍🏽", "🏽", "🇫🇷", "🇩"),
    *("1\ufe0f\u20e3", "ก\u0e34", "का", "\u0085", "\u2028", "\u00ad", "☝"),
]
COLOURS = [
    f"\x1b[{parameters}m"
    for parameters in (
        *("", "0", "1", "22", "31", "39", "44", "49", "7", "0;92", "4:3", "24", "2;3;9"),
        *("38;5;200", "48;2;1;2;3", "58:2::9:8:7", "38;5", "00"),
    )
]
CONTROLS = ["\r", "\n", "\r\n", "\r\n", "\b", "\t", "\a", "\x0e", "\x0f", "\0", "\x18", "\x7f"]
ESCAPES = [f"\x1b{name}" for name in (*"78DEMHc=>", "(0", "(B", ")0", "#8", "", "[", "[1", "]0;")]
STRINGS = [
    *("\x1b]0;title\a", "\x1b]2;other\x1b\\", "\x1b]8;;http://a/b\x1b\\", "\x1b]8;;\a"),
    *("\x1b]11;?\a", "\x1b]52;c;aGk=\a", "\x1b]7501;state=idle\a", "\x1bP+q5463\x1b\\"),
    *("\x1b_Gi=1;AAAA\x1b\\", "\x1b[>1u", "\x1b[<u", "\x1b[?u", "\x1b[>4;2m", "\x1b[!p"),
    *("\x1b[6n", "\x1b[4h", "\x1b[4l", "\x1b[20h", "\x1b[20l", "\x1b[3 q", "\x1b[1\n;2H"),
]
MODES = (1, 6, 7, 7, 25, 47, 1002, 1006, 1048, 1049, 1049, 2004, 2026, 2026)
BROKEN = [b"\xff", b"\xe6\xbc", b"\xa2", b"\xf0\x9f"]


def number(rng):
    return rng.choice(["", "0", "1", "1", "2", "3", "5", "9", "99999999999"])


def sequence(rng):
    final = rng.choice("@ABCDEFGHHHIJKKLMPSTXZ`abdefgrrsu")
    return f"\x1b[{number(rng)}{';' + number(rng) if final in 'Hfr' else ''}{final}"


def mode(rng):
    return f"\x1b[?{rng.choice(MODES)}{rng.choice('hl')}"


ERASES = ["\x1b[K", "\x1b[m\x1b[K", "\x1b[01;31m\x1b[K", "m\x1b[K\u0301", "\x1b[044m\x1b[K"]


TABS = ["\t", "\t", "\t\t", "a\t", "\t\u0301"]
LINKS = [
    "\x1b]8;;http://a\ab\x1b]8;;\a",
    "\x1b]8;;f:\x1b\\\x1b[m漢\x1b]8;;\x1b\\",
    "\x1b]8;;open\a",
]
SEAMS = ["", "", "\x1b[?2026l\x1b[?2026h", "\x1b[2A\x1b[4G\x1b[?25h\x1b[?2026l\x1b[?2026h\x1b[2B"]
ERASERS = ["\r\x1b[2K", "\x1b[2K\r", *("\x1b[2K\x1b[1A" * up + "\x1b[2K\x1b[G" for up in range(4))]


def log_line(rng, more=(CLUSTERS, ERASES, TABS, LINKS)):
    tables = (WORDS, WORDS, WORDS, COLOURS, COLOURS, rng.choice(more), rng.choice(more))
    pieces = [rng.choice(rng.choice(tables)).encode() for _ in range(rng.randint(0, 5))]
    return b"".join(pieces)


def log(rng, most=25):
    lines = [log_line(rng) for _ in range(rng.randint(1, 4))] + [rng.choice(BROKEN)]
    ending = rng.choice([b"\r\n", b"\r\n", b"\r\r\n"])
    return ending.join((lines * most)[: rng.randint(1, most)])


def redraws(rng):
    """Frames that are erased, mostly by as many lines as they have, and a progress bar's steps."""
    eraser, seam, made = rng.choice(ERASERS), rng.choice(SEAMS), []
    for _ in range(rng.randint(1, 8)):
        height = eraser.count("A") + rng.choice([1, 1, 1, 2, 0])
        lines = [
            log_line(rng, [WORDS[:4]] * 9 + [CLUSTERS, CONTROLS, SEAMS, ["\x1b[?25l"]])
            for _ in range(height)
        ]
        if seam and lines:
            lines[-1] = b""
        made += b"\r\n".join(lines), (seam + eraser).encode()
        if rng.randint(0, 4) == 0:
            eraser = rng.choice(ERASERS)
        for _ in range(rng.choice([0, 0, 0, 5])):
            made.append((rng.choice(WORDS[:5]) + rng.choice(["", "", "\x1b[K"]) + "\r").encode())
    return b"".join(made) + b"\r\n"


def tight_output(rng, cols):
    """Logs, frames and steps in any order, with lines that end near the edge or at a tab stop."""
    extras = rng.sample(
        [COLOURS, TABS, LINKS[:2], ERASES, CLUSTERS, WORDS, ["\x1b[?25l", "\x1b[?25h"]], 2
    )

    def line():
        parts = [rng.choice(rng.choice(extras)) for _ in range(rng.randint(0, 2))]
        parts.append("x" * rng.choice([0, 1, 1, 2, 7, 8, max(0, cols - 8), cols - 1, cols]))
        rng.shuffle(parts)
        return "".join(parts)

    made = []
    for _ in range(rng.randint(1, 6)):
        kind, eraser, seam = rng.randint(0, 3), rng.choice(ERASERS), rng.choice(SEAMS)
        for _ in range(rng.randint(1, 9)):
            if kind == 0:
                made += [line(), "\r\n"] * rng.choice([1, 1, 8])
            elif kind == 1:
                made += line(), rng.choice(["\r", "\r", "\x1b[K\r"])
            else:
                for _ in range(eraser.count("A") + rng.choice([0, 0, 0, 1])):
                    made += line(), "\r\n"
                made += seam or line(), eraser
        made.append(rng.choice(["", "", "\x1b[m", "\x1b[2A", "\x1b[3G", "\n", "\x1b[?2026l"]))
    return "".join(made).encode()


def piece(rng):
    source = rng.choice(
        (WORDS, WORDS, CLUSTERS, COLOURS, CONTROLS, ESCAPES, STRINGS, sequence, sequence, mode, log)
        + (redraws,) * (rng.randint(0, 3) == 0)
    )
    made = source(rng) if callable(source) else rng.choice(source)
    return made if isinstance(made, bytes) else made.encode()


def pieces(rng, most=25):
    return [piece(rng) for _ in range(rng.randint(0, most))]


def size(rng):
    return rng.choice([rng.randint(2, 14), rng.randint(9, 40)]), rng.randint(1, 6)


def cut(rng, data):
    """`data` in chunks."""
    ends = sorted(rng.randint(0, len(data)) for _ in range(rng.randint(0, 8)))
    return [data[start:end] for start, end in zip([0, *ends], [*ends, None], strict=True)]


def mutate(rng, data):
    data = bytearray(data)
    for _ in range(rng.randint(1, 6)):
        at = rng.randint(0, len(data))
        data[at : at + rng.randint(0, 3)] = rng.choice(
            [rng.randbytes(2), b"\x1b", b";", b"9" * 300]
        )
    return bytes(data)
