"""Shell completion. Each shell gets a short script that asks `herdr __complete` what may follow."""

import contextlib
from typing import Annotated, Literal

from herdr.cli import options, table
from herdr.cli.errors import Usage
from herdr.cli.help import flag_help, group_summary, possible_values
from herdr.client import Client, HerdrError
from herdr.host.paths import session_names
from herdr.protocol.command_line import command
lazy from herdr.cli.call import Call
lazy from herdr.cli.table.shapes import Command
lazy from herdr.client.jsonlines import Json

Candidates = dict[str, str]

# The first word is completed from the script itself, without starting Python.
_SCRIPTS = {
    "bash": r"""
_herdr() {
    # COMP_WORDS is split at the colon of an id such as w1:p2, so split the line again.
    local line=${COMP_LINE:0:COMP_POINT} partial= words found
    read -r -a words <<< "$line"
    if [[ $line != *[[:space:]] ]]; then
        partial=${words[${#words[@]}-1]}
        unset "words[${#words[@]}-1]"
    fi
    COMPREPLY=()
    if [[ ${#words[@]} == 1 && $partial != -* ]]; then
        COMPREPLY=($(compgen -W '@COMMANDS@' -- "$partial"))
        return
    fi
    while IFS=$'\t' read -r found _; do
        [[ $partial == *:* && $COMP_WORDBREAKS == *:* ]] && found=${found#"${partial%:*}:"}
        COMPREPLY+=("$found")
    done < <("$1" __complete --partial="$partial" -- "${words[@]:1}" 2>/dev/null)
}
complete -o default -F _herdr herdr
""",
    "elvish": r"""
use str
set edit:completion:arg-completer[herdr] = {|@words|
    if (and (== (count $words) 2) (not (str:has-prefix $words[-1] -))) {
        put @COMMANDS@
    } else {
        herdr __complete --partial=$words[-1] -- (all $words[1..-1]) | each {|line|
            put [(str:split "\t" $line)][0]
        }
    }
}
""",
    "fish": r"""
function __herdr_complete
    set -l words (commandline -opc)
    set -l partial (commandline -ct)
    if test (count $words) = 1; and not string match -q -- '-*' "$partial"
        printf '%s\n' @COMMANDS@
    else if set -l found (herdr __complete --partial="$partial" -- $words[2..] 2>/dev/null)
        printf '%s\n' $found
    else
        __fish_complete_path "$partial"
    end
end
complete -c herdr -f -a '(__herdr_complete)'
""",
    "powershell": r"""
Register-ArgumentCompleter -Native -CommandName herdr -ScriptBlock {
    param($partial, $ast, $cursor)
    $words = @($ast.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor } |
        Select-Object -Skip 1 | ForEach-Object { $_.Extent.Text })
    if ($words.Count -eq 0 -and $partial -notlike '-*') {
        -split '@COMMANDS@' | Where-Object { $_.StartsWith($partial) }
    } else {
        herdr __complete "--partial=$partial" '--' @words | ForEach-Object { $_.Split("`t")[0] }
    }
}
""",
    "zsh": r"""
#compdef herdr
_herdr() {
    local -a found
    if (( CURRENT == 2 )) && [[ $PREFIX != -* ]]; then
        compadd @COMMANDS@
        return
    fi
    found=(${(f)"$(herdr __complete --partial="$PREFIX" -- ${(Q)words[2,CURRENT-1]} 2>/dev/null)"})
    found=(${${found//:/\\:}/$'\t'/:})
    (( $#found )) && _describe herdr found || _files
}
if [[ $funcstack[1] == _herdr ]]; then _herdr "$@"; else compdef _herdr herdr; fi
""",
}
# The end of a field's name, to the list method that knows its values, and the key to offer.
_LIVE_VALUES = {
    "workspace_id": ("workspace", "workspace_id"),
    "tab_id": ("tab", "tab_id"),
    "pane_id": ("pane", "pane_id"),
    "terminal_id": ("pane", "terminal_id"),
    "target": ("agent", "name"),
    "targets": ("agent", "name"),
}


@command("completion", "shell", aliases=("completions",))
def script(
    call: Call,
    shell: Annotated[Literal["bash", "elvish", "fish", "powershell", "zsh"], "The shell."],
) -> None:
    """Print a completion script. It completes commands, options, live ids and agent names.

    In bash or zsh, add `source <(herdr completion SHELL)` to the shell's start-up file. In fish,
    save the script as `~/.config/fish/completions/herdr.fish`.
    """
    first_words = [word for word in _next_words(table.offered(), []) if not word.startswith("-")]
    print(_SCRIPTS[shell].strip().replace("@COMMANDS@", " ".join(first_words)))


@command("__complete", "-- words", hidden=True)
def complete(
    call: Call,
    partial: Annotated[str, "The word so far."] = "",
    words: Annotated[tuple[str, ...], "The words before it."] = (),
) -> int:
    """Print what could stand at the cursor, with a description after a tab. Exits 1 if nothing."""
    found: Candidates = {}
    with contextlib.suppress(Usage, HerdrError):
        found = _candidates(list(words), partial)
    matching = [f"{word}\t{text}" for word, text in found.items() if word.startswith(partial)]
    print(*matching, sep="\n", end="\n" if matching else "")
    return 0 if matching else 1


def _candidates(words: list[str], partial: str) -> Candidates:
    if words[-1:] == ["--session"]:
        return dict.fromkeys(session_names(), "")
    chosen = options.Options(words)
    words = chosen.words
    commands = table.offered()
    found = _next_words(commands, words)
    if not words:
        found |= {name.split()[0]: text for name, text in options.HELP.items()}
    for each in commands:
        path = each["path"].split()
        if words[: len(path)] == path:
            found |= _within(each, words[len(path) :], partial, Client(chosen.paths()))
    return found


def _next_words(commands: list[Command], words: list[str]) -> Candidates:
    below: dict[str, list[Command]] = {}
    for each in commands:
        path = each["path"].split()
        if path[: len(words)] == words and len(path) > len(words):
            below.setdefault(path[len(words)], []).append(each)
    return {word: group_summary(group, len(words) + 1) for word, group in below.items()}


def _within(command: Command, words: list[str], partial: str, client: Client) -> Candidates:
    flags, arguments = command["flags"], command["arguments"]
    slots = list(command["positionals"])
    awaited = None
    for word in words:
        if awaited:
            awaited = None
        elif word in flags:
            awaited = flags[word]["field"] if flags[word]["action"] in ("value", "clear") else None
        elif slots and not slots[0]["many"]:
            del slots[0]
    if not awaited and (partial.startswith("-") or not slots):
        return {name: flag_help(flag, arguments[flag["field"]]) for name, flag in flags.items()}
    field = awaited or slots[0]["field"]
    if field == "session_name":
        return dict.fromkeys(session_names(), "")
    return dict.fromkeys(possible_values(arguments[field]), "") or _live_values(field, client)


def _live_values(field: str, client: Client) -> Candidates:
    for ending, (noun, key) in _LIVE_VALUES.items():
        if field.endswith(ending):
            records = client.call(f"{noun}.list")[f"{noun}s"]
            return {record.get(key) or record["pane_id"]: _caption(record) for record in records}
    return {}


def _caption(record: Json) -> str:
    """Anyone may have written a label, and the shell prints it."""
    text: str = record.get("label") or record.get("cwd") or ""
    return "".join(filter(str.isprintable, text))
