"""The names of agent kinds. The CLI imports this on its fast path."""

import os

BUNDLED_DIRECTORY = os.path.join(os.path.dirname(__file__), "kinds")
_SUFFIXES = (".exe", ".cmd", ".bat", ".ps1", ".js")


def normalized(name: str) -> str:
    name = name.strip().lower()
    return name.rpartition(".")[0] if name.endswith(_SUFFIXES) else name


def rule_files(directory: str | os.PathLike[str]) -> dict[str, str]:
    """The path of each rule file in a directory, by the kind that it is named for."""
    try:
        names = sorted(os.listdir(directory))
    except OSError:
        return {}
    return {
        name.lower().removesuffix(".toml"): os.path.join(directory, name)
        for name in names
        if name.lower().endswith(".toml") and not name.startswith(".")
    }


KINDS = tuple(rule_files(BUNDLED_DIRECTORY))
