"""Text survives the CLI's own codecs, whatever it is."""

import json
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from herdr.cli import table
from herdr.cli.errors import Usage
from herdr.cli.options import Options
from herdr.cli.parse import parse
from herdr.client import jsonlines
from herdr.host.quoting import quote_words
from tests.programs import need

texts = st.text('a"\\/\0\n\x7f\u2028é😀')
scalars = st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300) | texts
objects = st.dictionaries(texts, scalars | st.lists(scalars, max_size=3), max_size=3)
awkward = st.text("ab'\"\\ \t\n$`!*?~#%=;&|<>(){}[]-é")
COMMANDS = table.offered()


@given(objects)
def test_the_codec_agrees_with_the_json_package(value):
    wanted = json.dumps(value, sort_keys=True, ensure_ascii=False, separators=(",", ":"))
    assert jsonlines.dumps(value) == wanted
    assert jsonlines.decode(jsonlines.encode(value)) == value


@given(st.lists(st.text("a\n").map(str.encode)))
def test_chunking_does_not_change_the_lines(chunks):
    buffer = jsonlines.LineBuffer()
    lines = [line for chunk in chunks for line in buffer.feed(chunk)]
    assert lines == b"".join(chunks).split(b"\n")[:-1]


@given(st.lists(awkward | st.sampled_from(["--", "--session", "--help"]), min_size=1))
def test_words_after_two_dashes_are_typed_as_they_are(words):
    left = Options(["p", "--", *words]).words
    assert parse(table.load("pane")["pane run"], left)["text"] == " ".join(words)


@given(st.sampled_from(COMMANDS), st.data())
def test_any_words_give_declared_fields_or_a_usage_error(command, data):
    words = data.draw(st.lists(awkward | st.sampled_from(["--", "1", "a=b", *command["flags"]])))
    try:
        assert parse(command, words).keys() <= command["arguments"].keys()
    except Usage as error:
        assert str(error)


@pytest.mark.parametrize("shell", ["sh", "bash", "zsh", "fish"])
@settings(max_examples=settings().max_examples // 20)
@given(words=st.lists(awkward, min_size=30))
def test_every_shell_reads_quoted_words_back(shell, words):
    line = quote_words(["printf", r"%s\0", *words])
    out = subprocess.run([need(shell), "-c", line], capture_output=True, check=True).stdout
    assert out.decode().split("\0")[:-1] == words
