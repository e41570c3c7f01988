"""`herdr web` on a loopback port, and a browser to look at it."""

import contextlib
import json
import os
import subprocess
from urllib.parse import urlsplit

import pytest
from trio_websocket import ConnectionClosed, open_websocket

from tests.integration.harness import HERDR, PATIENCE

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


class Web:
    """As a context manager, it fails if the process logged anything or ends badly."""

    def __init__(self, env, *options, port=0):
        command = [HERDR, "web", "--listen", f"127.0.0.1:{port}", *map(str, options)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        self.process = subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, **pipes)
        self.printed = []
        for line in self.process.stdout:
            self.printed.append(line.rstrip("\n"))
            if line.startswith("Ctrl+C"):
                break
        assert self.printed, self.process.stderr.read()
        self.link = self.printed[0]
        self.read_only_link = self.printed[-2].split()[-1]
        self.base, _, self.token = self.link.partition("#token=")
        self.read_only_token = self.read_only_link.partition("#token=")[2]
        self.port = urlsplit(self.base).port

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        if self.process.returncode is None:
            self.process.terminate()
            output = self.process.communicate(timeout=PATIENCE)
            assert (self.process.returncode, *output) == (0, "", "")


class Socket:
    def __init__(self, connection):
        self.connection = connection

    async def send(self, method, id="1", **params):
        await self.connection.send_message(
            json.dumps({"id": id, "method": method, "params": params})
        )

    async def read(self):
        return json.loads(await self.connection.get_message())

    async def call(self, method, **params):
        """The result, or the error's code."""
        await self.send(method, **params)
        reply = await self.read()
        return reply.get("result") or reply["error"]["code"]

    async def closing_code(self):
        with pytest.raises(ConnectionClosed) as closed:
            await self.connection.get_message()
        return closed.value.reason.code


@contextlib.asynccontextmanager
async def connect(web, token, tls=False, **headers):
    if token:
        headers["Authorization"] = f"Bearer {token}"
    options = {
        "use_ssl": tls,
        "max_message_size": 1 << 27,
        "extra_headers": [(k.encode(), v.encode()) for k, v in headers.items()],
    }
    async with open_websocket("127.0.0.1", web.port, "/ws", **options) as connection:
        yield Socket(connection)


@contextlib.contextmanager
def chromium(path, home):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        env = os.environ | {"HOME": str(home)}
        browser = playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS, env=env)
        with contextlib.closing(browser):
            yield browser
