"""Why a journal cannot be read or written. Each message names the file and the way out."""

from pathlib import Path

REPAIR_ADVICE = (
    "Restore it from a backup, or run `herdr journal repair` to set the damaged files aside and "
    "keep what can be read."
)


class JournalError(Exception):
    code = "journal_error"


class Damaged(JournalError):
    """Bytes that were once durable no longer check."""

    code = "journal_damaged"

    def __init__(self, path: Path, problem: str) -> None:
        self.path = path
        self.finding = f"{path} is damaged: {problem}"
        super().__init__(f"{self.finding}. Nothing was changed. {REPAIR_ADVICE}")


class NewerFormat(JournalError):
    code = "journal_too_new"

    def __init__(self, path: Path, problem: str) -> None:
        super().__init__(
            f"{path} was written by a newer herdr: {problem}. Nothing was changed. Upgrade herdr, "
            f"or move {path.parent} away to start an empty session."
        )


class Expired(JournalError):
    code = "cursor_expired"

    def __init__(self, moment: int | str, oldest: int) -> None:
        what = moment if isinstance(moment, str) else f"seq {moment}"
        super().__init__(f"{what} is no longer kept; the journal starts after seq {oldest}")


class Unknown(JournalError):
    code = "cursor_unknown"

    def __init__(self, seq: int, newest: int) -> None:
        super().__init__(f"seq {seq} has not happened; the journal ends at seq {newest}")


class Busy(JournalError):
    code = "journal_busy"

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is in use by a running server; stop it with `herdr server stop`")
