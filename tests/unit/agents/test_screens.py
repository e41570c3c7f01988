"""Every rule file against its cases, which scripts/capture_screen.py adds to."""

import tomllib
from pathlib import Path

import pytest

from herdr.agents.catalog import Catalog, manifest_for
from herdr.agents.detection import Reading, Screen, classify
from herdr.agents.input_box import draft_in, without_hints
from herdr.agents.names import BUNDLED_DIRECTORY, rule_files

CATALOG = Catalog()
CASES = Path(__file__).parents[2] / "data" / "screens"


def cases_of(kind):
    return tomllib.loads((CASES / f"{kind.id}.toml").read_text("utf-8"))


def verdict_on(kind, case):
    return classify(kind, Screen(case["screen"], case.get("title", ""), case.get("progress", "")))


@pytest.mark.parametrize("kind", [kind for kind in CATALOG if kind.rules], ids=lambda kind: kind.id)
def test_a_rule_file_gives_each_case_its_state_and_has_no_rule_without_a_case(kind):
    verdicts = {name: verdict_on(kind, case) for name, case in cases_of(kind).items()}
    assert {name: verdict.state or "unchanged" for name, verdict in verdicts.items()} == {
        name: case["state"] for name, case in cases_of(kind).items()
    }
    for name, case in cases_of(kind).items():
        if "draft" in case:
            assert draft_in(kind.input, verdicts[name].box) == case["draft"], name
    assert {verdict.rule for verdict in verdicts.values()} >= set(kind.rules)


@pytest.mark.parametrize("kind", ["claude", "codex", "gemini", "opencode", "pi"])
def test_an_answer_that_quotes_any_dialog_or_status_line_changes_nothing(kind):
    kind = CATALOG.find(kind)
    cases = cases_of(kind)
    rows = cases["at-rest"]["screen"].split("\n")
    top = verdict_on(kind, cases["at-rest"]).box.top
    for name, case in cases.items():
        quoted = ["   " + row for row in case["screen"].splitlines()]
        screen = "\n".join([*quoted, "", *rows[top:]])
        assert classify(kind, Screen(screen, cases["at-rest"]["title"])).state == "idle", name


@pytest.mark.parametrize("hint", ["", "          ? for shortcuts\n"])
def test_the_hints_above_geminis_box_are_no_part_of_an_answer(hint):
    answer = "✦ Done.\n  ──────\n  Really."
    above = f"{answer}\n\n{hint}──────────\n Shift+Tab to accept edits\n\n"
    layout = CATALOG.find("gemini").input
    assert without_hints(layout, above) == without_hints(layout, answer) == answer


def test_a_turn_that_pi_never_drew_as_work_shows_by_its_answer():
    def end(conversation):
        screen = f"{conversation}\n\n──────\n\n──────\n~/demo (main)\n"
        return Reading(CATALOG.find("pi"), Screen(screen)).last_turn_end()

    first = " quick\n\n\n Done."
    assert end(first) is not None
    assert end(f"{first}\n\n\n{first}") not in (None, end(first))
    assert end(f"{first}\n\n Session name set: demo") is None
    assert end(" ✓ New session started\n\n\n Session name set: demo") is None


def test_the_bundled_files_pass_the_checks_that_users_files_get():
    files = rule_files(BUNDLED_DIRECTORY)
    assert "claude" in files
    for name, path in files.items():
        assert manifest_for(CATALOG.find(name), Path(path).read_bytes()).id == name
