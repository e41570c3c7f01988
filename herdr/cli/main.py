"""The `herdr` command: find the command, parse its words, run it, report the outcome.

Scripts call this many times a second, so a plain command imports nothing that Python has not
already loaded, other than this package's small modules and three C modules.
"""

import gc
import os
import sys
lazy import signal

from herdr.cli import table
from herdr.cli.call import Call
from herdr.cli.errors import Failure, Usage
from herdr.cli.options import Options
from herdr.cli.parse import parse
from herdr.client import HerdrError, jsonlines
lazy from herdr.cli.forwarding import forward
lazy from herdr.cli.help import explain, usage
lazy from herdr.cli.table.shapes import Command

_LAUNCH = "__launch"
_HELP_FLAGS = ("-h", "--help")


def main() -> int:
    status = run(sys.argv[1:])
    # Python's last collection, which frees nothing that matters, would be a tenth of a call.
    gc.freeze()
    return status


def run(argv: list[str]) -> int:
    """The exit status of a command line."""
    for stream in sys.stdout, sys.stderr:
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status = _dispatch(Options(argv))
        print(end="", flush=True)
    # Commands that run under trio raise these in groups.
    except* BrokenPipeError:
        status = _die_of("SIGPIPE")
    except* KeyboardInterrupt:
        status = _die_of("SIGINT")
    except* (Usage, Failure, OSError) as errors:
        status = _report(errors)
    return status


def _report(error: BaseException) -> int:
    if isinstance(error, BaseExceptionGroup):
        return _report(error.exceptions[0])
    text = str(error)
    if isinstance(error, OSError):
        text = ": ".join(map(str, filter(None, ["herdr", error.filename, error.strerror or text])))
    print(text, file=sys.stderr)
    return 2 if isinstance(error, Usage) else 1


def _die_of(name: str) -> int:
    """End as a program with no handler for the signal does, which is what shells look for."""
    number = signal.Signals[name]
    signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)
    return 128 + number


def _dispatch(options: Options) -> int:
    words = options.words or [_LAUNCH]
    if words[0] == "help":
        words = [*words[1:], "--help"]
    commands = table.load(table.group_of(words[0]))
    depth = 0
    while depth < len(words) and _leads_somewhere(words[: depth + 1], commands):
        depth += 1
    path, rest = " ".join(words[:depth]), words[depth:]
    command = commands.get(path)
    following = rest[0] if rest else ""
    if command is None or following in _HELP_FLAGS or _is_stray(following, command, commands):
        return explain(path, following, commands)
    return _execute(command, rest, options)


def _leads_somewhere(words: list[str], commands: dict[str, Command]) -> bool:
    return any(path.split()[: len(words)] == words for path in commands)


def _is_stray(word: str, command: Command, commands: dict[str, Command]) -> bool:
    """Whether `word` stands where a command that is also a group expects a subcommand."""
    is_group = any(path.startswith(command["path"] + " ") for path in commands)
    return is_group and word[:1] not in ("", "-")


def _execute(command: Command, words: list[str], options: Options) -> int:
    try:
        values = parse(command, words)
        if options.machine is not None and command.get("with_machine") != "itself":
            return forward(command, options.machine, options.words)
        arguments = command["arguments"]
        local = {name: values.pop(name) for name in list(values) if arguments[name].get("local")}
        call = Call(command, values, options)
        if "run" not in command:
            call.send()
            return 0
        module, _, function = command["run"].partition(":")
        return getattr(__import__(module, fromlist=[function]), function)(call, **local) or 0
    except Usage as error:
        if command["path"] == _LAUNCH:
            raise
        raise Usage(f"{error}\nusage: {usage(command)}") from None
    except HerdrError as error:
        envelope = error.envelope or {"id": command["request_id"], "error": error.body}
        raise Failure(jsonlines.dumps(envelope)) from None
