import subprocess
import tomllib

from tests.integration.glass import DOWN, ENTER, ESC, LEFT, RIGHT_BUTTON
from tests.integration.harness import wait_until
from tests.integration.ui.steps import fake_program, is_in, path_with_fakes, report

MOCHA_ACCENT, LATTE_ACCENT = "137;180;250", "30;102;245"


def test_onboarding_leads_to_settings_which_keep_the_users_comments(stopped_session, attach):
    fake_program(stopped_session.home, "claude")
    (stopped_session.home / ".claude").mkdir()
    stopped_session.env |= path_with_fakes(stopped_session)
    ui = attach("[theme] # mine\nauto_switch = true\n", first_line="")
    file = ui.session.directory / "config.toml"

    def saved(condition):
        wait_until(lambda: condition(tomllib.loads(file.read_text())), file.read_text)

    ui.sees("welcome to herdr").type(ENTER).matches("claude +not installed")
    ui.click("claude").matches("claude +✓ installed")

    ui.type("\tj").until(lambda _: LATTE_ACCENT in ui.styled())
    ui.type(ESC).lacks("settings").until(lambda _: MOCHA_ACCENT in ui.styled())
    ui.prefix("sj\r").sees("✓ catppuccin-latte")
    ui.type("lj\r").sees("✓ symbols").type("lj\r").sees("✓ off")
    ui.click("toasts").click("inside herdr").sees("✓ inside herdr")
    ui.type("\tk").click("↵ apply").sees("✓ on").click("esc close").lacks("settings")
    assert LATTE_ACCENT in ui.styled()
    assert "[theme] # mine" in file.read_text()
    assert tomllib.loads(file.read_text()) == {
        "onboarding": False,
        "theme": {"name": "catppuccin-latte", "auto_switch": False},
        "ui": {
            "status_indicators": "symbols",
            "sound": {"enabled": False},
            "toast": {"delivery": "herdr"},
            "show_agent_labels_on_pane_borders": True,
        },
    }

    file.write_text("[ui\n")
    ui.prefix("R").sees("config.toml invalid; keeping current config")
    ui.prefix("s\r" + ESC).sees("config not saved")
    assert file.read_text() == "[ui\n"


def test_the_name_dialog_is_a_line_editor_and_help_filters(ui):
    ui.prefix("Tone two three\x17\x1b\x7f").paste("日本\n\x1b[31m語").sees(" one 日本  [31m語 ")
    ui.type(f"\x03tail{LEFT}{LEFT}-\x01>\x05<").sees(" >ta-il< ")
    assert int(ui.variable("cursor_x")) == ui.find("<")[0] + 1
    ui.type(ENTER).lacks("rename tab").sees(">ta-il<")
    ui.prefix("Tgone").click("esc cancel").lacks("gone").sees(">ta-il<")

    ui.prefix("?").sees("keybinds", "global", "prefix+q", "prefix is ctrl+b").type("G").sees(
        "navigate"
    )
    ui.type("/split").sees("prefix+v", "prefix+-").lacks("navigate")
    ui.type(ESC + "?").lacks("keybinds")


def test_goto_folds_filters_searches_and_jumps(ui):
    session = ui.session
    api, web = session.new_pane(label="api"), session.new_pane(label="web")
    report(session, api, "blocked", "ant")
    report(session, web, "working", "bee")
    ui.sees("bee").prefix("b").prefix("g").sees("go to", "◆ ·", "● ant", "● bee")
    ui.type("j ").lacks("ant").sees("▸ ● api").type(" ").sees("ant")
    ui.type("w").lacks("ant").sees("bee").type("d").sees("nothing matches").type("b\r")
    is_in(ui, api)
    is_in(ui.prefix("g/be\r"), web)
    ui.prefix("g/zzz").sees("nothing matches").type("\x15" + ESC).sees("ant").type("\x1b[H\r")
    is_in(ui, "w1:p1")
    is_in(ui.prefix("g").click("ant"), api)


def test_search_timeline_and_reopen(ui):
    session = ui.session
    other = session.new_pane(label="other")
    session.run(other, "clear; for n in 1 2 3; do echo Nee''dle a+$n; seq 80; done; echo e''nd")
    session.wait_for(other, "^end")
    ui.prefix("fneedle a+").sees("3 found", "other · pane w2:p1", "Needle a+3").type(DOWN + ENTER)
    ui.sees("COPY", "2/3", "Needle a+2").type("v$y").copied("Needle a+2")

    report(session, other, "working", "ant")
    report(session, other, "blocked", "ant")
    ui.prefix("w1").prefix("t").sees("timeline", "last 1h").matches(r"ant · other .*█ +1 ")
    ui.type("-").sees("last 4h").type(ENTER).lacks("timeline")
    is_in(ui, other)

    ui.prefix("v").sees("┐┌").prefix("D\r").lacks("other")
    ui.prefix("u").matches(r"workspace +other +2 panes")
    ui.type(ENTER).lacks("reopen closed").sees("· other", "┐┌")


def test_worktrees_are_made_grouped_opened_and_deleted(ui):
    repo = ui.session.home / "shop"

    def git(*arguments):
        command = ["git", "-c", "user.name=T", "-c", "user.email=t@example.com", *arguments]
        subprocess.run(command, env=ui.session.env, check=True, capture_output=True)

    git("init", "-b", "main", repo)
    git("-C", repo, "commit", "--allow-empty", "-m", "first")
    ui.prefix("G").sees("not git")
    ui.session.new_pane(cwd=str(repo), focus=True)
    ui.sees("· shop", "   main")

    ui.prefix("G").sees("new worktree", "worktree/").type("bad..name\r").sees("bad..name")
    ui.type("\x15Fix/Login").sees("└─ fix-login").type(ENTER).sees("└─ · Fix/Login", "▾")
    ui.click("▾").sees("▸", "Fix/Login").click("main").lacks("Fix/Login")
    ui.click("shop", RIGHT_BUTTON).click("Expand").sees("Fix/Login")
    ui.drag(ui.find("shop"), ui.find("~")).until(lambda _: ui.find("~")[1] == 4)

    ui.click("Fix/Login", RIGHT_BUTTON).click("Close").click("↵ close").lacks("Fix/Login")
    ui.click("shop", RIGHT_BUTTON).click("Open worktree").sees("open worktree").type("/fix\r")
    ui.sees("└─ · Fix/Login").type("touch draft; echo di''rty\r").sees("dirty")
    ui.click("shop", RIGHT_BUTTON).click("Close group").sees("2 workspaces").type(ESC)

    checkout = ui.session.home / ".herdr/worktrees/shop/fix-login"
    ui.lacks("group?").click("Fix/Login", RIGHT_BUTTON).click("Delete worktree").sees(
        "branch stays"
    )
    ui.lacks("mid-turn").type(ESC).lacks("branch stays")
    focused = ui.session.call("session.snapshot")["snapshot"]["focused_pane_id"]
    report(ui.session, focused, "working")
    ui.lacks("none running").click("Fix/Login", RIGHT_BUTTON).click("Delete worktree")
    ui.sees("This ends 1 agent in mid-turn").type(ENTER).sees("delete uncommitted work?")
    assert (checkout / "draft").exists()
    ui.type(ENTER).lacks("Fix/Login").until(lambda _: not checkout.exists())
