"""The answer to a request that cannot be met."""


class Refused(Exception):
    """Callers branch on `code`; `message` says what was wrong and what to do."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code
        self.message = message
