import os
import socket
import weakref
from unittest.mock import Mock

from herdr.keeper.loop import Peer
from herdr.keeper.supervisor import restart_delay
from herdr.keeper.wire import Channel


def test_descriptors_stay_with_their_messages_when_the_socket_is_full(tmp_path):
    ours, theirs = socket.socketpair()
    with ours, theirs, open(tmp_path / "a", "w") as first, open(tmp_path / "b", "w") as second:
        sender, receiver = Channel(ours), Channel(theirs)
        choices = [[], [first.fileno()], [second.fileno(), first.fileno()]]
        for number in range(90):
            sender.send("held", choices[number % 3], number=number, text="\udcff" * 500 * number)
        assert sender.unsent
        received = []
        while len(received) < 90:
            sender.flush()
            for message in receiver.receive():
                inodes = [os.fstat(fd).st_ino for fd in message["fds"]]
                assert inodes == [os.fstat(fd).st_ino for fd in choices[len(received) % 3]]
                assert message["text"] == "\udcff" * 500 * len(received)
                received.append(message["number"])
                for fd in message["fds"]:
                    os.close(fd)
        assert received == list(range(90))


def test_a_peer_that_speaks_something_else_is_treated_as_gone():
    ours, theirs = socket.socketpair()
    with ours, theirs:
        theirs.sendall(b'{"method": "ping"}\n')
        channel = Channel(ours)
        assert channel.receive() == []
        assert channel.ended


def test_restarts_begin_at_once_and_back_off_to_five_seconds():
    delays = [restart_delay(failures) for failures in range(1, 10_000)]
    assert delays == sorted(delays)
    assert (delays[0], delays[-1]) == (0, 5)


def test_a_closed_peer_is_freed_without_waiting_for_the_collector():
    def served(sock):
        peer = Peer(Mock(watch=lambda *_: None), sock, lambda _: peer.close())
        peer.serve()
        return weakref.ref(peer)

    ours, theirs = socket.socketpair()
    with ours, theirs:
        Channel(theirs).send("check")
        assert served(ours)() is None
