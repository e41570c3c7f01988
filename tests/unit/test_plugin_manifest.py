import json

import pytest

from herdr.model import Refused
from herdr.plugins.manifest import read_manifest, runs_here
from herdr.plugins.places import create_user_dirs, plugin_config_dir
from herdr.plugins.registry import Registry, is_available
from herdr.plugins.sources import location, parse_source

HEAD = 'id = "a.b"\nname = "A"\nversion = "1"\nmin_herdr_version = "0.7.0"\n'
ACTION = '[[actions]]\nid = "go"\ntitle = "Go"\ncommand = ["true"]\n'
PANE = ACTION.replace("actions", "panes")
HANDLER = '[[link_handlers]]\nid = "h"\ntitle = "H"\npattern = "^x"\naction = "go"\n'


@pytest.fixture
def manifest(tmp_path):
    path = tmp_path / "herdr-plugin.toml"
    path.write_text(HEAD)
    return path


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("id = ", "plugin_manifest_parse_failed"),
        ("a = " + "[" * 50_000, "plugin_manifest_parse_failed"),
        (HEAD + "#" * 300_000, "plugin_manifest_read_failed"),
        (HEAD.replace('name = "A"', ""), "plugin_manifest_parse_failed"),
        (HEAD.replace("a.b", "a/b"), "invalid_plugin_id"),
        (HEAD.replace('"A"', '" "'), "invalid_plugin_name"),
        (HEAD.replace("0.7.0", "0.7"), "invalid_plugin_min_herdr_version"),
        (HEAD.replace("0.7.0", "0.10.0"), "plugin_requires_newer_herdr"),
        (HEAD + "platforms = []", "invalid_plugin_platform"),
        (HEAD + 'platforms = ["plan9"]', "invalid_plugin_platform"),
        (HEAD + ACTION.replace('["true"]', '"true"'), "invalid_plugin_command"),
        (HEAD + ACTION.replace('"true"', '"true", ""'), "invalid_plugin_command"),
        (HEAD + ACTION.replace('"go"', '"g.o"'), "invalid_plugin_action_id"),
        (HEAD + ACTION + 'contexts = ["moon"]', "invalid_plugin_context"),
        (HEAD + ACTION + ACTION, "duplicate_plugin_action_id"),
        (HEAD + PANE + "width = 10", "invalid_plugin_pane_size"),
        (HEAD + PANE + 'placement = "popup"\nwidth = "101%"', "invalid_plugin_pane_size"),
        (HEAD + HANDLER, "invalid_plugin_link_handler_action"),
        (HEAD + ACTION + HANDLER.replace("^x", "(x"), "invalid_plugin_link_handler_pattern"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_bad_manifest_is_refused_by_cause(manifest, text, code):
    manifest.write_text(text)
    with pytest.raises(Refused) as refusal:
        read_manifest(manifest.parent)
    assert refusal.value.code == code
    assert str(manifest) in refusal.value.message


def test_a_manifest_saved_on_windows_reads_like_a_clean_one(manifest):
    text = HEAD + "later = 1\n" + ACTION + 'platforms = ["windows"]\n'
    text += '[[events]]\non = "pane.updated"\ncommand = ["true"]\n'
    text += PANE + 'placement = "popup"\nwidth = 20\n'
    manifest.write_text(text)
    text = text.replace("20", '"20"')
    clean = read_manifest(manifest)
    manifest.write_text("\ufeff" + text.replace("windows", "Windows"), newline="\r\n")
    assert read_manifest(manifest) == clean
    assert [runs_here(clean, item) for item in (*clean.actions, *clean.events)] == [False, True]
    assert "pane.updated" in clean.warnings[0] and "platforms" in clean.warnings[1]


def test_the_registry_follows_manifests_and_keeps_what_it_does_not_know(manifest):
    registry, other_session = Registry(), Registry()
    assert other_session.plugins() == []
    registry.link(manifest, enabled=True)
    [entry] = json.loads(registry.path.read_text())
    registry.path.write_text("\ufeff" + json.dumps([{**entry, "future": 1}]))
    registry.set_enabled("a.b", False)
    assert json.loads(registry.path.read_text()) == [{**entry, "future": 1, "enabled": False}]
    manifest.write_text(HEAD + ACTION)
    [plugin] = other_session.plugins()
    assert (plugin.actions[0].id, plugin.enabled, is_available(plugin)) == ("go", False, True)
    manifest.unlink()
    [plugin] = other_session.plugins()
    assert not is_available(plugin)
    assert (registry.unlink("a.b"), registry.unlink("a.b")) == (True, False)


def test_a_damaged_registry_reads_as_empty_and_is_not_overwritten(manifest):
    registry = Registry()
    registry.link(manifest, enabled=True)
    deep = '"x": ' + "[" * 2000 + "]" * 2000 + ', "plugin_id"'
    registry.path.write_text(registry.path.read_text().replace('"plugin_id"', deep))
    assert registry.plugins() == [] and "nested too deeply" in registry.problem
    registry.path.write_text('[{"plugin_id": ')
    assert registry.plugins() == [] and "repair or delete" in registry.problem
    with pytest.raises(Refused, match="plugin_registry_load_failed"):
        registry.link(manifest, enabled=True)
    assert registry.path.read_text() == '[{"plugin_id": '


def test_config_directories_have_safe_names_and_inherit_old_ones(home):
    assert [plugin_config_dir(name).name for name in ("My:x", "..")] == ["%4Dy%3Ax", ".%2E"]
    former = home / ".config/herdr/plugins/old"
    former.mkdir(parents=True)
    (former / "settings").write_text("kept")
    create_user_dirs("old")
    assert (plugin_config_dir("old") / "settings").read_text() == "kept"


def test_sources_are_github_names_or_local_repositories(tmp_path):
    assert location(parse_source("me/tools.git/a/b/")) == "me/tools/a/b"
    (tmp_path / ".git").mkdir()
    source = parse_source(f"file://{tmp_path}/a%20b")
    assert (source.url, source.subdir) == (str(tmp_path.resolve()), "a b")
    for bad in ("https://github.com/a/b", "git@github.com:a/b", "a", "a/b/../c", "-x/y"):
        with pytest.raises(ValueError, match="neither"):
            parse_source(bad)
