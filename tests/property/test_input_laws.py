"""Laws of input decoding and encoding."""

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from herdr.terminal.decoder import InputDecoder, InputEvent
from herdr.terminal.keys import KEY_NAMES, KINDS, Key, encode_key
from herdr.terminal.modes import Modes
from tests.unit.test_input import decode

FRAGMENTS = (
    b"\x1b \x1b[ \x1b[M \x1b[< \x1bO \x1b] \x1bP \x1b\\ \x1b[200~ \x1b[201~ [ 1 11 27 ; : u ~ M"
)
streams = st.lists(
    st.sampled_from([*FRAGMENTS.split(), "界".encode(), b"\xf0\x9f"]) | st.binary(max_size=2)
).map(b"".join)


@given(streams)
def test_chunk_boundaries_never_matter(data):
    reader = InputDecoder()
    bytewise = [event for byte in data for event in reader.feed(bytes([byte]))] + reader.flush()
    assert bytewise == decode(data)
    assert (
        msgspec.msgpack.decode(msgspec.msgpack.encode(bytewise), type=list[InputEvent]) == bytewise
    )


@given(st.text(st.characters(exclude_characters="\x1b", codec="utf-8")), st.booleans())
def test_typed_bytes_reach_a_plain_program_unchanged(text, alt):
    data = (("\x1bx" if alt else "") + text + "\x1b").encode()
    assert b"".join(encode_key(key, Modes()) for key in decode(data)) == data


@given(
    st.sampled_from(sorted({*KEY_NAMES.values(), *"az1é"})),
    st.integers(0, 255),
    st.sampled_from(KINDS),
)
def test_every_key_survives_the_full_kitty_protocol(name, modifiers, kind):
    key = Key(name, modifiers, kind)
    assert decode(encode_key(key, Modes(kitty_flags=31))) == [key]
