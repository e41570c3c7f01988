"""The keeper's protocol: msgpack maps with an `op`, and descriptors beside them.

A keeper outlives upgrades, so a newer server must speak the running keeper's VERSION. Adding an
op or a field needs no new version, because both sides ignore what they do not know.
Messages carry users' commands and environments: never log one.

    server to keeper   hello pong spawn recorded release ready handoff stop
    keeper to server   held welcome spawned exited ping handoff_result
    client to keeper   check stop, each answered by one `answer`
"""

import array
import contextlib
import errno
import os
import socket
from collections import deque
from collections.abc import Sequence
from typing import Any

import msgpack

VERSION = 1
LINK_VARIABLE = "HERDR_KEEPER_FD"
_MOST_FDS = 3
# The last three are how systems say that descriptors do not fit until the peer has read some.
_NO_ROOM = (errno.EAGAIN, errno.EMSGSIZE, errno.ENOBUFS, errno.ETOOMANYREFS)
_LARGEST_MESSAGE = 16 * 1024 * 1024

Message = dict[str, Any]


class Channel:
    """One end of a connection. It never blocks: what the socket cannot take waits for `flush`."""

    def __init__(self, sock: socket.socket) -> None:
        sock.setblocking(False)
        self.socket = sock
        self.ended = False
        self.unsent: deque[tuple[memoryview, Sequence[int]]] = deque()
        self._unpacker = msgpack.Unpacker(
            unicode_errors="surrogatepass", max_buffer_size=_LARGEST_MESSAGE, read_size=4096
        )
        self._fd_batches: deque[list[int]] = deque()

    def send(self, op: str, fds: Sequence[int] = (), **fields: object) -> None:
        """Queue a message. The caller keeps `fds` open until the peer has seen it."""
        message = {"op": op, "fds": len(fds), **fields}
        data = msgpack.packb(message, unicode_errors="surrogatepass")
        self.unsent.append((memoryview(data), fds))
        self.flush()

    def flush(self) -> None:
        while self.unsent:
            data, fds = self.unsent[0]
            rights = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", fds))] if fds else []
            try:
                sent = self.socket.sendmsg([data], rights)
            except OSError as error:
                if error.errno not in _NO_ROOM:
                    # A message is lost, so the peer must not carry on as if none were.
                    self.unsent.clear()
                    with contextlib.suppress(OSError):
                        self.socket.shutdown(socket.SHUT_WR)
                return
            self.unsent.popleft()
            if sent < len(data):
                self.unsent.appendleft((data[sent:], ()))

    def receive(self) -> list[Message]:
        """Every message that has arrived. `fds` is a list, empty if we had no room for them."""
        messages = []
        while not self.ended:
            try:
                self._read()
                messages += [self._with_fds(message) for message in self._unpacker]
            except BlockingIOError:
                break
            except OSError, ValueError, TypeError, LookupError, msgpack.UnpackException:
                self.ended = True  # The peer has gone, or does not speak this protocol.
        return messages

    def _read(self) -> None:
        # The kernel ends a read after a message with descriptors: one read, at most one batch.
        data, fds, flags, _ = socket.recv_fds(self.socket, 65536, _MOST_FDS)
        if flags & socket.MSG_CTRUNC:
            for fd in fds:
                os.close(fd)
            self._fd_batches.append([])
        elif fds:
            for fd in fds:
                os.set_inheritable(fd, False)
            self._fd_batches.append(fds)
        self._unpacker.feed(data)
        self.ended = not data

    def _with_fds(self, message: Message) -> Message:
        message["fds"] = self._fd_batches.popleft() if message["fds"] else []
        return message
