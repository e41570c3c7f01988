"""Clients for a session's socket: `Client`, and `herdr.client.trio.AsyncClient` for trio."""

from herdr.client.errors import ConnectionLost, HerdrError, NotRunning
from herdr.client.sync import Client, Events

__all__ = ["Client", "ConnectionLost", "Events", "HerdrError", "NotRunning"]
