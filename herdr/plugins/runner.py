"""Running plugins' commands in the background, and the log of the latest ones."""

import contextlib
import itertools
import os
import signal
import subprocess
from collections import defaultdict, deque
from collections.abc import Callable

import trio
from msgspec.structs import replace

from herdr.host.clock import now_ms
from herdr.model import Refused
from herdr.plugins.environment import argv_of, plugin_variables
from herdr.plugins.places import create_user_dirs
from herdr.protocol.plugin_shapes import PluginContext, PluginInfo, PluginLog

LOGS_PER_PLUGIN = 200
BYTES_PER_STREAM = 64 * 1024
# How long a finished command's log waits for pipes that its background children still hold.
DRAIN_SECONDS = 0.2
# Output past the log's limit is read at about 6 MB/s, so that a flood costs the server little.
DISCARD_PAUSE_SECONDS = 0.01


class Run:
    def __init__(self, number: int, entry: PluginLog) -> None:
        self.number = number
        self.on_spawn: Callable[[int], None] = lambda pid: None
        self.finished = trio.Event()
        self.stdout = bytearray()
        self.stderr = bytearray()
        self._entry = entry

    def log(self) -> PluginLog:
        """With the output so far."""
        streams = {"stdout": self.stdout, "stderr": self.stderr}
        shown = {name: data for name, data in streams.items() if data or self.finished.is_set()}
        return replace(
            self._entry, **{n: data.decode(errors="replace") for n, data in shown.items()}
        )

    def finish(self, exit_code: int | None, error: str | None = None) -> None:
        self._entry = replace(
            self._entry,
            status="succeeded" if exit_code == 0 else "failed",
            finished_unix_ms=now_ms(),
            exit_code=exit_code,
            error=error,
        )
        self.finished.set()


class Runner:
    """Commands end with the nursery. Logs are per plugin, so a busy one cannot flush the rest."""

    def __init__(self, nursery: trio.Nursery, environment: dict[str, str]) -> None:
        self._nursery = nursery
        self._environment = environment
        self._numbers = itertools.count(1)
        self._runs: dict[str, deque[Run]] = defaultdict(lambda: deque(maxlen=LOGS_PER_PLUGIN))

    def logs(self, plugin_id: str | None, limit: int) -> list[PluginLog]:
        chosen = (runs for owner, runs in self._runs.items() if plugin_id in (None, owner))
        latest = sorted(itertools.chain(*chosen), key=lambda run: run.number)[-limit:]
        return [run.log() for run in latest]

    def start(
        self,
        plugin: PluginInfo,
        command: list[str],
        context: PluginContext,
        *,
        action_id: str | None = None,
        event: str | None = None,
        event_json: str | None = None,
    ) -> Run:
        """Returns at once. A command that cannot start is logged as failed."""
        own = {"ACTION_ID": action_id, "EVENT": event, "EVENT_JSON": event_json}
        env = self._environment | plugin_variables(plugin, context)
        env |= {f"HERDR_PLUGIN_{name}": value for name, value in own.items() if value}
        run = self._log(plugin.plugin_id, command, action_id, event)
        self._nursery.start_soon(self._run, run, plugin, argv_of(plugin, command), env)
        return run

    def log_failure(self, plugin_id: str, event: str, error: str) -> None:
        self._log(plugin_id, [], None, event).finish(None, error)

    def _log(self, plugin: str, command: list[str], action: str | None, event: str | None) -> Run:
        number = next(self._numbers)
        entry = PluginLog(f"plugin-log-{number}", plugin, command, "running", now_ms())
        run = Run(number, replace(entry, action_id=action, event=event))
        self._runs[plugin].append(run)
        return run

    async def _run(
        self, run: Run, plugin: PluginInfo, argv: list[str], env: dict[str, str]
    ) -> None:
        try:
            await trio.to_thread.run_sync(create_user_dirs, plugin.plugin_id)
            process = await trio.lowlevel.open_process(
                argv,
                cwd=plugin.plugin_root,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except (OSError, ValueError, Refused) as error:
            run.finish(None, f"cannot run {argv[0]}: {error}")
            return
        try:
            run.on_spawn(process.pid)
            async with trio.open_nursery() as readers:
                ends = [trio.Event(), trio.Event()]
                readers.start_soon(_collect, process.stdout, run.stdout, ends[0])
                readers.start_soon(_collect, process.stderr, run.stderr, ends[1])
                code = await process.wait()
                with trio.move_on_after(DRAIN_SECONDS):
                    for end in ends:
                        await end.wait()
                run.finish(*((code, None) if code >= 0 else (None, f"killed by signal {-code}")))
        finally:
            if process.returncode is None:
                with contextlib.suppress(OSError):
                    os.killpg(process.pid, signal.SIGTERM)


async def _collect(stream: trio.abc.ReceiveStream | None, kept: bytearray, end: trio.Event) -> None:
    assert stream is not None
    async with stream:
        async for data in stream:
            kept += data[: BYTES_PER_STREAM - len(kept)]
            if len(kept) == BYTES_PER_STREAM:
                await trio.sleep(DISCARD_PAUSE_SECONDS)
    end.set()
