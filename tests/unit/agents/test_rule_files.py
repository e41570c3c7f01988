import pytest

from herdr.agents.catalog import Catalog, Kind
from herdr.agents.detection import Reading, Screen, classify
from herdr.agents.explain import explain
from herdr.agents.manifest import InvalidManifest, parse_manifest

RULE = '[[rules]]\nid = "r"\n'


def kind_with(rules):
    return Kind("x").overlaid(parse_manifest(f'id = "x"\n{rules}'.encode()), "bundled", "")


@pytest.mark.parametrize(
    ("gate", "passes"),
    [
        ('contains = ["ONE", "three"]', True),
        ('contains = ["one", "four"]', False),
        ('regex = ["One\\ntwo"]', True),
        ('regex = ["one"]', False),
        ('line_regex = ["^One$", "three$"]', True),
        ('line_regex = ["One\\ntwo"]', False),
        ('any = [{ contains = ["four"] }, { contains = ["two"] }]', True),
        ('all = [{ contains = ["four"] }, { contains = ["two"] }]', False),
        ('contains = ["one"]\nany = []\nnot = [{ contains = ["four"] }]', True),
        ('contains = ["one"]\nnot = [{ not = [{ contains = ["four"] }] }]', False),
    ],
)
def test_a_gate_passes_when_all_of_its_fields_do(gate, passes):
    verdict = classify(kind_with(f'{RULE}state = "working"\n{gate}'), Screen("One\ntwo three\n"))
    assert (verdict.state, verdict.evidence) == (
        ("working", "screen") if passes else ("idle", "fallback")
    )


def test_reports_beat_the_highest_priority_which_beats_the_earlier_rule():
    rules = [("low", -1), ("first", 5), ("second", 5)]
    kind = kind_with(
        "".join(f'[[rules]]\nid="{name}"\npriority={at}\ncontains=["a"]\n' for name, at in rules)
    )
    assert classify(kind, Screen("a\n")).rule.id == "first"
    reports = ("state=done:app=x", "state=blocked:id=startup/trust", "state=sideways")
    assert classify(kind, Screen("a\n", status_reports=reports))[:2] == ("blocked", "osc")
    assert classify(kind, Screen("a\n", status_reports=reports[2:])).rule.id == "first"


SCREEN = "top\n\n• old\n────\n• new\n  detail\n─── name\n› typed\n────\n\nfooter\n"


@pytest.mark.parametrize(
    ("region", "text", "without_anchor"),
    [
        ("bottom_lines(2)", "\nfooter\n", "plain\n"),
        ("bottom_non_empty_lines(2)", "────\n\nfooter\n", "plain\n"),
        ("top_non_empty_lines(2)", "top\n\n• old\n", "plain\n"),
        ("after_last_horizontal_rule", "\nfooter\n", "plain\n"),
        ("prompt_box_body", "› typed\n", ""),
        ("above_prompt_box", SCREEN.partition("─── name")[0], "plain\n"),
        ("last_non_empty_above_prompt_box", "  detail\n", "plain\n"),
        ("after_last_prompt_marker", "────\n\nfooter\n", "plain\n"),
        ("before_current_prompt_marker", SCREEN.partition("›")[0], "plain\n"),
        ("whole_recent_without_current_prompt_marker", "", "plain\n"),
        ("current_prompt_block_marker", "• new\n", ""),
        ("after_current_prompt_block_marker", SCREEN[SCREEN.index("• new") :], ""),
    ],
)
def test_regions(region, text, without_anchor):
    assert Reading(Kind("x"), Screen(SCREEN)).region(region).text == text
    assert Reading(Kind("x"), Screen("plain\n")).region(region).text == without_anchor


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no ..rules"),
        ("[[rules]\n", "line 2"),
        (f'colour = 1\n{RULE}contains = ["a"]', "unknown field `colour`"),
        (f'{RULE}any = [{{ contain = ["a"] }}]', "unknown field `contain`"),
        (f'{RULE}state = "done"\ncontains = ["a"]', "'done'"),
        (f'{RULE}region = "bottom"\ncontains = ["a"]', "rule r: unknown region"),
        (f'{RULE}regex = ["(?=a)"]', r"look-around.*rules\[0\]"),
        (f'{RULE}not = [{{ contains = ["a"] }}]', "a gate needs"),
        (f'{RULE}contains = ["a"]\nnot = [{{}}]', "a gate needs"),
        (f'{RULE}state = "idle"\nskip_state_update = true\ncontains = ["a"]', "skip_state_update"),
        (f'min_engine_version = 4\n{RULE}contains = ["a"]', "min_engine_version"),
        (f'min_engine_version = 2\n{RULE}region = "top_non_empty_lines(1)"', "needs min_engine"),
        (f'version = "one"\n{RULE}contains = ["a"]', "version"),
        (f'{RULE}contains = ["{"a" * 513}"]', "longer than 512"),
        (f"{RULE}contains = {['a'] * 33}", "more than 32"),
        (f"{RULE}all = " + "[{ all = " * 9 + '[{ contains = ["a"] }]' + "}]" * 9, "nested"),
        (f"{RULE}all = " + "[" * 5000, "nested"),
        (f'{RULE}contains = ["a"]\n' * 129, "128"),
        ("[input]\nbox = ['>.*']", "group named text"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_broken_file_is_refused_with_the_cause(text, cause):
    with pytest.raises(InvalidManifest, match=cause):
        parse_manifest(f'id = "x"\n{text}'.encode())


def test_a_pattern_that_runs_too_long_fails_its_rule_and_is_named():
    kind = kind_with(f"{RULE}state = 'working'\nregex = ['^(a|aa)+$']")
    explanation = explain("x", kind, Screen("a" * 100 + "b\n"))
    assert explanation["state"] == "idle"
    assert explanation["warning"].startswith("rule r: ")


def test_the_users_files_replace_rules_add_kinds_and_are_skipped_when_broken(tmp_path):
    overrides, downloads = tmp_path / "own", tmp_path / "remote"
    rule = f'{RULE}state = "working"\ncontains = ["busy"]\n'
    files = {
        overrides / "Claude.TOML": f'\ufeffid = "claude-code"\n{rule}'.replace("\n", "\r\n"),
        overrides / "omp.toml": f'id = "omp"\n{rule}',
        overrides / "wren.toml": f'id = "wren"\naliases = ["Wren-CLI"]\n{rule}',
        overrides / "codex.toml": f'id = "pi"\n{rule}',
        downloads / "claude.toml": f'id = "claude"\nversion = "9999.1"\n{rule}',
        downloads / "amp.toml": f'id = "amp"\nversion = "9999.1"\n{rule}',
        downloads / "pi.toml": f'id = "pi"\nversion = "2000.1"\n{rule}',
    }
    for path, text in files.items():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
    catalog = Catalog(str(overrides), str(downloads))
    states = {
        name: classify(catalog.find(name), Screen("busy\n")).state
        for name in ("claude", "omp", "wren-cli.exe", "amp", "codex", "pi")
    }
    assert [name for name, state in states.items() if state == "idle"] == ["codex", "pi"]
    claude = catalog.find("claude")
    assert (len(claude.rules), claude.shadows_remote) == (1, True)
    assert claude.program.resume == ("--resume", "{session}")
    assert "its id is 'pi'" in catalog.find("codex").warning
