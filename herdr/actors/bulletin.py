"""What attached clients should know that the journal does not hold."""

from collections.abc import Callable, Hashable

from herdr.protocol.stream import Message

Key = tuple[type[Message], Hashable]


class Bulletin:
    def __init__(self) -> None:
        self.standing: dict[Key, Message] = {}
        self.readers: set[Callable[[Key, Message], None]] = set()
        self.flash_readers: set[Callable[[Message], None]] = set()

    def post(self, message: Message, subject: Hashable = None) -> None:
        """Replace the message of this type about `subject`. Later clients get it too."""
        key = (type(message), subject)
        if self.standing.get(key) != message:
            self.standing[key] = message
            for reader in self.readers:
                reader(key, message)

    def withdraw(self, kind: type[Message], subject: Hashable = None) -> None:
        self.standing.pop((kind, subject), None)

    def flash(self, message: Message) -> None:
        """Tell the foreground client, if there is one now."""
        for reader in self.flash_readers:
            reader(message)
