"""The options that choose a session and a machine, whatever the command."""

from herdr.cli.errors import Usage
from herdr.host.paths import SessionPaths, session_paths

HELP = {
    "--session NAME": "Use a named session. Taken from anywhere before `--`.",
    "--machine LABEL": "Run the command on a saved machine. Goes before the command.",
    "--remote TARGET": "Attach to a session on an SSH host.",
    "--remote-keybindings SIDE": "With --remote: use the `local` keys (default) or the `server`'s.",
    "--handoff": "With --remote: hand the running session to the installed herdr.",
}
_ANYWHERE = ("--session", "--remote", "--remote-keybindings")


class Options:
    """Splits a command line into these options and the remaining `words`."""

    def __init__(self, argv: list[str]) -> None:
        self.words: list[str] = []
        self.handoff = False
        given: dict[str, str] = {}
        unread = iter(argv)
        for word in unread:
            name, equals, attached = word.partition("=")
            if word == "--":
                self.words += [word, *unread]
            elif name in _ANYWHERE or (name == "--machine" and not self.words):
                value = attached if equals else next(unread, None)
                if value is None:
                    raise Usage(f"missing value for {name}")
                given[name] = value
            elif word == "--handoff" and not self.words:
                self.handoff = True
            else:
                self.words.append(word)
        self.session = given.get("--session")
        self.machine = given.get("--machine")
        self.remote = given.get("--remote")
        self.keybindings = given.get("--remote-keybindings")
        self._check()

    def _check(self) -> None:
        if self.remote is None:
            if self.keybindings is not None:
                raise Usage("--remote-keybindings requires --remote")
            if self.handoff and not self.words:
                raise Usage("--handoff requires --remote, or a command such as `update`")
            if self.handoff:
                # It may be the command's own option, as in `herdr --handoff update`.
                self.words.append("--handoff")
        elif self.words:
            raise Usage("--remote can only be used with the default launch command")
        if self.keybindings not in (None, "local", "server"):
            raise Usage("--remote-keybindings must be 'local' or 'server'")
        if self.machine is not None:
            if self.session is not None or self.remote is not None:
                raise Usage("--machine cannot be combined with --session or --remote")
            if not self.words:
                raise Usage("--machine needs a command; attach with `herdr --remote TARGET`")
        if self.session is not None:
            self.paths()

    def paths(self) -> SessionPaths:
        try:
            return session_paths(self.session)
        except ValueError as error:
            raise Usage(str(error)) from None
