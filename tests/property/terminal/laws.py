"""What must hold for any output. Each law draws its own case from `rng`."""

import mmap

from herdr.terminal import finding, selection
from herdr.terminal.cells import cells_of
from herdr.terminal.emulator import Terminal
from herdr.terminal.selection import Point
from herdr.terminal.sequences import OPERATIONS, STEP, perform
from herdr.terminal.style import to_text
from herdr.terminal.tape import Tape
from tests.property.terminal import streams

LIMIT = 1 << 20


def all_rows(terminal):
    return selection.rows_between(terminal, 0, selection.total_rows(terminal))


def observe(terminal):
    """All that can be told about a terminal, now or after more output."""
    state = terminal.save()["device"]
    del state["history"]
    rows = [(row.line(terminal.cols), row.wrapped) for row in all_rows(terminal)]
    return state, rows, terminal.viewport(), terminal.lines_since(), terminal.history_rows


def fed(size, chunks, limit=LIMIT):
    terminal = Terminal(*size, limit)
    for chunk in chunks:
        terminal.feed(chunk)
    return terminal


def emulated_in_full(size, data):
    """A character at a time, by the general methods: no skipping and no fast path."""
    terminal = Terminal(*size, LIMIT)
    for *tokens, text in STEP.findall(data.decode(errors="replace").replace("\x7f", "")):
        for token in filter(None, tokens):
            perform(terminal.device, OPERATIONS[token])
        for character in text:
            terminal.device.draw(character)
    return terminal


def chunk_boundaries_never_matter(rng, spoil=lambda rng, data: data):
    size, data = streams.size(rng), spoil(rng, b"".join(streams.pieces(rng)))
    whole = fed(size, [data])
    chunks = rng.choice([streams.cut(rng, data), [bytes([byte]) for byte in data]])
    parted = Terminal(*size, LIMIT)
    for index, chunk in enumerate(chunks):
        parted.feed(chunk)
        if index % 3 == 0:
            parted.viewport()
    assert parted.take_replies() == whole.take_replies()
    assert parted.synchronized == whole.synchronized
    for terminal in (whole, parted):
        terminal.end_synchronized()
    assert parted.take_notices() == whole.take_notices()
    assert observe(parted) == observe(whole)


def damaged_output_is_handled_alike(rng):
    chunk_boundaries_never_matter(rng, streams.mutate)


def skipping_ahead_equals_full_emulation(rng):
    size = streams.size(rng)
    chunks = [b"".join(streams.pieces(rng, 4))]
    for _ in range(rng.randint(1, 3)):
        chunks += streams.cut(
            rng, streams.log(rng, 60) if rng.randint(0, 1) else streams.redraws(rng)
        )
    chunks += [*streams.pieces(rng, 8), b"\x18\x1b[?2026l"]
    assert observe(fed(size, chunks)) == observe(emulated_in_full(size, b"".join(chunks)))


def skipping_ahead_survives_looks_and_replays(rng):
    size = streams.size(rng)
    data = streams.tight_output(rng, size[0]) + b"\x1b[?2026l"
    by_lines = data.splitlines(keepends=True)
    with mmap.mmap(-1, Tape.size_for(LIMIT)) as buffer:
        tape = Tape.create(buffer, *size, LIMIT)
        try:
            for chunk in rng.choice([streams.cut(rng, data), by_lines]):
                tape.feed(chunk)
                match rng.randint(0, 30):
                    case 1:
                        tape.terminal.viewport()
                    case 2:
                        tape.checkpoint()
                    case 3:
                        tape.close()
                        tape = Tape.open(buffer)
            skipped, full = tape.terminal, emulated_in_full(size, data)
            assert observe(skipped) == observe(full)
            # Tabs are stored as they came, and must wrap as the blanks that they left would.
            size = streams.size(rng)
            skipped.resize(*size)
            full.resize(*size)
            assert observe(skipped) == observe(full)
        finally:
            tape.close()


def checkpoint_and_log_equal_the_live_terminal(rng):
    limit = rng.choice([0, 600, LIMIT])
    with mmap.mmap(-1, Tape.size_for(limit)) as buffer:
        tape = Tape.create(buffer, *streams.size(rng), limit)
        try:
            for chunk in streams.cut(rng, b"".join(streams.pieces(rng))):
                tape.feed(chunk)
                match rng.choice(["", "", "", "checkpoint", "resize", "clear", "end_synchronized"]):
                    case "resize":
                        tape.resize(*streams.size(rng))
                    case action if action:
                        getattr(tape, action)()
            live = tape.terminal
            live.end_synchronized()
            expected = observe(live)
            tape.close()
            tape = Tape.open(buffer)
            replayed = tape.terminal
            assert (replayed.take_replies(), replayed.take_notices()) == (b"", [])
            replayed.end_synchronized()
            assert replayed.revision == live.revision
            state, _, viewport, lines, _ = found = observe(replayed)
            if limit == LIMIT:
                assert found == expected
            else:
                # Where a full history starts depends on how its lines were packed.
                assert (state, viewport) == (expected[0], expected[2])
                shared = max(0, min(len(lines), len(expected[3])) - 1)
                assert lines[::-1][:shared] == expected[3][::-1][:shared]
        finally:
            tape.close()


def narrowing_then_widening_loses_no_text(rng):
    size = streams.size(rng)
    terminal = fed(size, [*streams.pieces(rng), b"\x18\x1b[?2026l\x1b[?47l"])
    before = "\n".join(terminal.lines_since()).rstrip()
    for _ in range(rng.randint(1, 3)):
        terminal.resize(*streams.size(rng))
    terminal.resize(*size)
    assert "\n".join(terminal.lines_since()).rstrip() == before


def the_screen_is_always_well_formed(rng):
    terminal = Terminal(*streams.size(rng), rng.choice([0, 600, LIMIT]))
    for _ in range(3):
        terminal.feed(streams.mutate(rng, b"".join(streams.pieces(rng, 12))))
        if rng.randint(0, 1):
            terminal.resize(*streams.size(rng))
        x, y, _, _ = terminal.cursor_state()
        assert 0 <= x < terminal.cols
        assert 0 <= y < terminal.rows
        rows = all_rows(terminal)
        assert len(rows) == terminal.history_rows + terminal.rows
        for row in rows:
            assert len(row.cells) == len(row.pens) <= terminal.cols
            assert row.cells[:1] != [""]
            line = row.line(terminal.cols)
            assert len(cells_of(to_text(line))) <= terminal.cols
            assert not any(c < " " or "\x7f" <= c <= "\x9f" for run in line for c in "".join(run))
        point = Point(rng.randint(0, len(rows) - 1), rng.randint(0, terminal.cols))
        selection.move(terminal, point, rng.choice(list(selection.MOTIONS)))
        finding.link_at(terminal, point)
        finding.token_at(terminal, point)
        found = finding.search(terminal, "漢", True, point)
        assert found.total == len(found.ranges) == sum(row.text.count("漢") for row in rows)
        for start, end in found.ranges:
            assert selection.selected_text(terminal, start, end).startswith("漢")


LAWS = [
    chunk_boundaries_never_matter,
    damaged_output_is_handled_alike,
    skipping_ahead_equals_full_emulation,
    skipping_ahead_survives_looks_and_replays,
    checkpoint_and_log_equal_the_live_terminal,
    narrowing_then_widening_loses_no_text,
    the_screen_is_always_well_formed,
]
