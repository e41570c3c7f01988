"""What a call can raise. Callers branch on `code`."""


class HerdrError(Exception):
    """An error in the API's shape. `envelope` is the whole reply, if a server sent it."""

    def __init__(self, code: str, message: str, envelope: object = None) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code
        self.message = message
        self.envelope = envelope

    @property
    def body(self) -> dict[str, str]:
        return {"code": self.code, "message": self.message}


class NotRunning(HerdrError):
    """The request was not sent: nothing listens on the session's socket, or its host is down."""


class ConnectionLost(HerdrError):
    """The connection ended with no reply, and asking again is unsafe or did not help."""
