"""Calling a session's socket with as little overhead as a client can have."""

import json
import socket
import time
import uuid
from collections.abc import Callable
from statistics import median
from typing import Any

from benchmarks.muxes import Herdr


def send(herdr: Herdr, method: str, **params: object) -> socket.socket:
    """With an idempotency key, as the CLI and the client library send."""
    request = {"id": "", "method": method, "params": params, "idempotency_key": uuid.uuid4().hex}
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(str(herdr.directory / "herdr.sock"))
    connection.sendall(json.dumps(request).encode() + b"\n")
    return connection


def result(connection: socket.socket) -> Any:
    with connection, connection.makefile("rb") as reply:
        answer = json.loads(reply.readline())
    if "error" in answer:
        raise RuntimeError(answer["error"])
    return answer["result"]


def call(herdr: Herdr, method: str, **params: object) -> Any:
    return result(send(herdr, method, **params))


def milliseconds(times: int, *works: Callable[[], object]) -> list[float]:
    """The median time of each work. They take turns, so that a busy spell hits them alike."""
    taken: list[list[float]] = [[] for _ in works]
    for _ in range(times):
        for work, figures in zip(works, taken, strict=True):
            began = time.perf_counter()
            work()
            figures.append(1000 * (time.perf_counter() - began))
    return [median(figures) for figures in taken]
