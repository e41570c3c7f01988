import json
import stat
import tomllib

import pytest
import yaml

from herdr.agents.integrations import (
    TARGETS,
    IntegrationFailed,
    find_target,
    install,
    installer,
    status,
    uninstall,
)

SAMPLES = {
    ".json": '{\n\t// mine\n\t"model": "é",\n\t"hooks": {\n\t\t"SessionStart": [\n'
    '\t\t\t{"hooks": [{"command": "mine"}]} // keep\n\t\t]\n\t}\n}\n',
    ".jsonc": '// mine\n{\n  "plugin": [\n    "other", // keep\n  ],\n}\n',
    ".toml": '# mine\nmodel = "é"\n\n[features]\nother = true # keep\n\n[tail]\nx = 1\n',
    ".yaml": "# mine\nplugins:\n  enabled:\n  - other # keep\nmodel: é\n",
}
every_target = pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.name)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    home = tmp_path / "o'home"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("herdr.host.files.sync_file", lambda fd: None)
    for target in TARGETS:
        for part in "/".join(target.places).split("/"):
            monkeypatch.delenv(part.removeprefix("$"), raising=False)
    return home


def tree(root):
    return {path: path.is_file() and path.read_bytes() for path in root.rglob("*")}


def settle(name, **files):
    target = find_target(name)
    target.directory().mkdir(parents=True)
    for file, text in files.items():
        (target.directory() / file.replace("_", ".")).write_text(text)
    return target, target.directory()


def write_samples(target, saved=lambda text: text):
    paths = [target.directory() / edit.file for edit in target.edits if "herdr" not in edit.file]
    target.directory().mkdir(parents=True)
    for path in paths:
        path.write_bytes(saved(SAMPLES[path.suffix]).encode())
    return paths


@every_target
def test_install_is_idempotent_and_uninstall_leaves_no_trace(target, home):
    target.directory().mkdir(parents=True)
    before = tree(home)
    assert status(target).state == "not installed"
    install(target)
    installed = tree(home)
    assert status(target).state == "current"
    assert "already installed" in install(target)[0]
    assert tree(home) == installed
    uninstall(target)
    assert tree(home) == before


@every_target
def test_a_file_saved_on_windows_keeps_its_form_and_comes_back_exactly(target, home):
    paths = write_samples(target, lambda text: "\ufeff" + text.replace("\n", "\r\n").rstrip())
    before = tree(home)
    install(target)
    assert status(target).state == "current"
    for path in paths:
        data = path.read_bytes()
        assert data.startswith(b"\xef\xbb\xbf") and b"keep" in data
        assert data.count(b"\n") == data.count(b"\r\n")
    uninstall(target)
    assert tree(home) == before


@pytest.mark.parametrize("name", [t.name for t in TARGETS if t.edits and t.name != "cursor"])
def test_later_changes_by_the_user_survive_an_uninstall(name):
    target = find_target(name)
    paths = write_samples(target)
    install(target)
    remarks = {path: "// later\n" if "json" in path.suffix else "# later\n" for path in paths}
    for path in paths:
        path.write_text(path.read_text() + remarks[path])
    uninstall(target)
    assert status(target).state == "not installed"
    for path in paths:
        assert path.read_text() == SAMPLES[path.suffix] + remarks[path]


@pytest.mark.parametrize(
    ("name", "file", "text", "cause"),
    [
        ("claude", "settings_json", '{"a": 1,,}', "line 1 column 9"),
        ("claude", "settings_json", '{"a": 1,}', "Trailing comma"),
        ("claude", "settings_json", "[]", "Expecting an object"),
        ("claude", "settings_json", '{"hooks": []}', "'hooks' is not an object"),
        ("claude", "settings_json", '{"a":' + "[" * 100_000, "Nested deeper"),
        ("claude", "settings_json", " " * 5_000_000, "larger than 4 MiB"),
        ("codex", "config_toml", "[features", "config.toml was left alone"),
        ("kimi", "config_toml", "hooks = 3", "'hooks' is not an array"),
        ("hermes", "config_yaml", "plugins: [", "config.yaml was left alone"),
        ("hermes", "config_yaml", "plugins: yes", "'plugins' is not a mapping"),
        ("hermes", "config_yaml", "a: &x [b]\nplugins:\n  enabled: *x\n", "anchor"),
        ("hermes", "config_yaml", "- a list\n", "cannot be edited safely"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_cannot_be_edited_stops_everything(name, file, text, cause, home):
    target, _ = settle(name, **{file: text})
    before = tree(home)
    with pytest.raises(IntegrationFailed, match=cause):
        install(target)
    assert tree(home) == before


def test_a_failed_write_takes_back_the_earlier_ones(home, monkeypatch):
    target, _ = settle("codex", hooks_json="{}", config_toml="")
    before = tree(home)
    write = installer.write_atomically

    def refuse_toml(path, data, mode):
        if path.suffix == ".toml":
            raise PermissionError(13, "Permission denied")
        write(path, data, mode)

    monkeypatch.setattr(installer, "write_atomically", refuse_toml)
    with pytest.raises(IntegrationFailed, match="Permission denied"):
        install(target)
    assert tree(home) == before


def test_symlinks_and_permissions_are_kept(home):
    target, directory = settle("claude")
    dotfile = home / "dotfile.json"
    dotfile.write_text("{}")
    dotfile.chmod(0o640)
    (directory / "settings.json").symlink_to(dotfile)
    install(target)
    assert "SessionStart" in dotfile.read_text()
    uninstall(target)
    assert (directory / "settings.json").is_symlink()
    assert (dotfile.read_text(), stat.S_IMODE(dotfile.stat().st_mode)) == ("{}", 0o640)


def test_an_old_install_by_herdr_is_outdated_and_replaced():
    old = {"type": "command", "command": "bash '/old/.claude/hooks/herdr-agent-state.sh' idle"}
    mine = {"type": "command", "command": "notify-send herdr-agent-state.sh ran"}
    settings = {"hooks": {"Stop": [{"matcher": "*", "hooks": [old]}, {"hooks": [old, mine]}]}}
    target, directory = settle("claude", settings_json=json.dumps(settings))
    script = directory / "hooks/herdr-agent-state.sh"
    script.parent.mkdir()
    script.write_text("# HERDR_INTEGRATION_VERSION=3\n")
    assert str(status(target)) == f"claude: outdated (v3 < v8) ({script})"
    install(target)
    hooks = json.loads((directory / "settings.json").read_text())["hooks"]
    assert hooks["Stop"] == [{"hooks": [mine]}]
    assert [group["matcher"] for group in hooks["SessionStart"]] == ["*"]
    uninstall(target)
    assert json.loads((directory / "settings.json").read_text())["hooks"] == {
        "Stop": [{"hooks": [mine]}]
    }


def test_a_lost_registration_needs_repair():
    target, directory = settle("claude")
    install(target)
    (directory / "settings.json").write_text("{}")
    assert "needs repair (v8)" in str(status(target))
    install(target)
    assert status(target).state == "current"


@pytest.mark.parametrize(
    "text",
    [
        "[features]\nhooks = false\n",
        "features.other = 1\n",
        "features = { other = 1 }\n",
        "[features]\ncodex_hooks = true\n",
        "[features.sub]\nx = 1\n",
        'model = "x"',
    ],
)
def test_codex_gets_its_feature_in_any_spelling_of_the_table(text):
    target, directory = settle("codex", config_toml=text)
    install(target)
    features = tomllib.loads((directory / "config.toml").read_text())["features"]
    assert features["hooks"] is True and "codex_hooks" not in features
    uninstall(target)
    assert (directory / "config.toml").read_text() == text


@pytest.mark.parametrize(
    "text",
    [
        "[other]\nhooks = false\n[features]\nhooks = false  # mine\n",
        "a = '''\n[features]\n'''\n[features]\nb = 1\n\n# mine\n[next]\n",
    ],
)
def test_codex_s_feature_leaves_comments_where_they_are(text):
    target, directory = settle("codex", config_toml=text)
    config = directory / "config.toml"
    install(target)
    assert tomllib.loads(config.read_text())["features"]["hooks"] is True
    assert config.read_text().endswith(text[text.index("# mine") :])
    config.write_text("# since\n" + config.read_text())
    uninstall(target)
    assert config.read_text() == "# since\n" + text


def test_kimi_takes_hooks_in_an_inline_array_and_refuses_an_old_version(tmp_path):
    target, directory = settle("kimi", config_toml="hooks = []\n")
    kimi = tmp_path / "kimi"
    kimi.write_text("#!/bin/sh\necho kimi 0.9.1\n")
    kimi.chmod(0o755)
    with pytest.raises(IntegrationFailed, match=r"0\.9\.1 lacks"):
        install(target)
    kimi.unlink()
    install(target)
    assert len(tomllib.loads((directory / "config.toml").read_text())["hooks"]) == 12


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# nothing yet\n",
        "plugins:\n",
        "plugins: null\n",
        "plugins: {}\n",
        "plugins: {enabled: [a]}\n",
        "plugins:\n    other: 1\n",
        "plugins:\n  enabled: []  # none\n",
        "plugins:\n  enabled:\nmodel: x",
        "plugins:\n  enabled:\n    # first\n    - a\n",
        "plugins:\n  enabled:\n  - a\n",
        '{"model": "x"}',
    ],
)
def test_hermes_is_enabled_in_any_style_of_yaml(text):
    target, directory = settle("hermes", config_yaml=text)
    config = directory / "config.yaml"
    install(target)
    enabled = yaml.safe_load(config.read_text())["plugins"]["enabled"]
    assert enabled == ["herdr-agent-state", *(["a"] if " a" in text or "[a" in text else [])]
    edited_since = target.edits[0].remove(config.read_text())
    assert "herdr" not in json.dumps(yaml.safe_load(edited_since))
    uninstall(target)
    assert config.read_text() == text


def test_directories_follow_the_agents_variables(home, monkeypatch):
    with pytest.raises(IntegrationFailed, match="not found; install claude"):
        install(find_target("claude"))
    install(find_target("mastracode"))
    uninstall(find_target("mastracode"))
    assert tree(home) == {}
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "xdg"))
    monkeypatch.setenv("PI_CONFIG_DIR", ".other")
    assert find_target("kilo").directory() == home / "xdg/kilo"
    assert find_target("omp").directory() == home / ".other/agent"
    monkeypatch.setenv("PI_CODING_AGENT_DIR", "~")
    with pytest.raises(IntegrationFailed, match="pi's directory too"):
        install(find_target("omp"))
