"""`config check`, `config reset-keys` and `--default-config`, with no server."""


def test_checking_and_resetting(stopped_session):
    session = stopped_session
    assert session.cli("config", "check").stdout == "config: ok\n"
    session.configure(session.cli("--default-config").stdout)
    assert session.cli("config", "check").stdout == "config: ok\n"

    kept = "# mine\n[update]\nversion_check = true\n"
    text = kept + '[keys]\nzoom = "z"\n[ui.sound.agents]\ncodx = "off"\n'
    session.configure(text)
    verdict, binding, agent, note = session.cli("config", "check", status=1).stdout.splitlines()
    assert verdict == "config: issues found"
    assert binding.startswith("line 5: ") and binding.endswith("write prefix+z")
    assert agent.endswith("(did you mean codex?)")
    assert note.startswith("line 3: update.version_check has no effect here")

    session.cli("config", "reset-keys")
    [backup] = session.directory.glob("config.toml.bak-keybind-v2-*")
    assert backup.read_text() == text
    assert (
        session.directory / "config.toml"
    ).read_text() == kept + '[ui.sound.agents]\ncodx = "off"\n'
    session.configure("[keys")
    assert "was not changed" in session.cli("config", "reset-keys", status=1).stderr
