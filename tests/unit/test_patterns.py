import pytest

from herdr.agents.patterns import InvalidPattern, PatternTooSlow, compile_pattern


@pytest.mark.parametrize(
    ("source", "text", "found"),
    [
        (r"[\x{2800}-\x{28FF}]+", "a ⠋⠙ b", "⠋⠙"),
        (r"\u{1F680}", "go 🚀", "🚀"),
        (r"\p{Alphabetic}+\pN", "1 café2", "café2"),
        (r"end\z", "end\n", None),
        (r"end$", "end\n", None),
        (r"(?m)end$", "end\nmore", "end"),
        (r"(?m:a$)\nb$", "a\nb\n", None),
        (r"[$]", "a$", "$"),
        (r"(?<word>\w+)", " hi ", "hi"),
        (r"[[:alpha:]]+", "éab", "ab"),
        (r"[[:^digit:]x]+", "12ab", "ab"),
        (r"[a-z&&[^aeiou]]+", "aebcd", "bcd"),
        (r"[a-z--b]+", "bac", "ac"),
        (r"[a||b]+", "a|b", "a|b"),
        (r"[]a]+", "x]a", "]a"),
        (r"a(?i)b", "AB aB", "aB"),
        (r"(?i)a(?-i)b", "AB Ab", "Ab"),
        (r"(?i)ß", "ss", None),
        (r"(?U)a+", "aaa", "a"),
        ("(?x) a b # comment (\n c", "abc", "abc"),
        (r"\<cat\>", "concat cat", "cat"),
        (r"a{2,3}?", "aaa", "aa"),
    ],
)
def test_patterns_mean_what_they_do_in_rust(source, text, found):
    match = compile_pattern(source).search(text)
    assert (match and match[0]) == found


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (r"a(?=b)", "look-around"),
        (r"(?<!a)b", "look-around"),
        (r"(a)\1", "backreferences"),
        (r"(?R1)", "extensions"),
        (r"a{e<=1}", "repetition"),
        (r"\K", "unknown escape"),
        (r"\x{110000}", "not a character"),
        (r"[a", "not closed"),
        (r"(a", "missing"),
        (r"((a{1000}){1000}){1000}", "too large"),
        ("(" * 500 + ")" * 500, "nested"),
        ("a" * 10_000, "at most"),
    ],
)
def test_what_rust_refuses_is_refused_with_the_cause(source, cause):
    with pytest.raises(InvalidPattern, match=cause):
        compile_pattern(source)


def test_a_search_that_would_run_for_years_is_cut_short():
    with pytest.raises(PatternTooSlow):
        compile_pattern(r"^(a|aa)+$").search("a" * 100 + "b")
