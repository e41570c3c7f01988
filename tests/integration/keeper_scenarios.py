"""Stand-ins for the server, each run under a real keeper by test_keeper.py.

`python -m tests.integration.keeper_scenarios keep NAME` is the keeper, which runs `serve NAME`.
"""

import mmap
import os
import resource
import signal
import sys
from pathlib import Path

import psutil
import trio

from herdr.actors.keeper_link import Exit, KeeperLink, SpawnFailed
from herdr.host.paths import session_paths

SECRET = "sesame-in-the-environment"


async def start(link, name, *argv, login=False, cwd="/", env=None, cols=100):
    env = {"PATH": os.environ["PATH"], "TOKEN": SECRET, **(env or {})}
    return await link.spawn(name, argv, login, cwd, env, cols, 30, 4096)


async def refusal(link, *argv, **options):
    try:
        await start(link, "refused", *argv, **options)
    except SpawnFailed as failure:
        return str(failure)
    raise AssertionError("it started")


async def until(condition):
    while not condition():  # noqa: ASYNC110
        await trio.sleep(0.01)


async def read_until(held, ending):
    output = b""
    while ending not in output:
        await trio.lowlevel.wait_readable(held.master_fd)
        output += os.read(held.master_fd, 4096)
    return output.decode()


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def keeper_fds(link):
    await refusal(link, "/missing")  # The keeper has dealt with all that we sent before this.
    return psutil.Process(os.getppid()).num_fds()


async def clean_start(link):
    script = "echo $0 $PWD; stty size; ulimit -n; yes | head -1; ls /dev/fd | wc -l; echo END"
    held = await start(link, "a", "sh", "-c", script, login=True, cwd="/usr")
    words = (await read_until(held, b"END")).split()
    # `ls` has the three standard descriptors and its directory; macOS adds the directory's parent.
    assert words[:6] == ["-sh", "/usr", "30", "100", "200", "y"], words
    assert int(words[6]) <= 4 + (sys.platform == "darwin"), words
    assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] > 200

    own_path = Path.home() / "bin"
    own_path.mkdir()
    (own_path / "only-here").symlink_to("/bin/echo")
    held = await start(link, "b", "only-here", "found", env={"PATH": str(own_path)})
    await read_until(held, b"found")

    large = {f"V{number}": "x" * 10_000 for number in range(50)}
    held = await start(link, "c", "sh", "-c", "echo ${#V49}", env=large)
    await read_until(held, b"10000")


async def failed_spawns(link):
    before = await keeper_fds(link)
    assert "cannot enter '/gone'" in await refusal(link, "sh", cwd="/gone")
    assert "cannot enter" in await refusal(link, "sh", cwd="/not-utf8-\udcff")
    assert "cannot run 'nothing': No such file" in await refusal(link, "nothing")
    assert "Permission denied" in await refusal(link, "/etc/passwd")
    assert "null byte" in await refusal(link, "sh", env={"A": "\0"})
    assert "cannot run" in await refusal(link)
    # ptyprocess sets the size in the child, outside its own error handling.
    await refusal(link, "sh", cols=1 << 20)
    with trio.CancelScope() as scope:
        scope.cancel()
        await start(link, "abandoned", "sleep", "100")
    await keeper_fds(link)
    # Ending the abandoned process takes a descriptor or two for a moment.
    await until(lambda: psutil.Process(os.getppid()).num_fds() == before)
    assert not link.held
    await until(lambda: len(psutil.Process(os.getppid()).children()) == 1)


async def full_keeper(link):
    if link.cold:
        try:
            while True:
                await start(link, f"t{len(link.held)}", "cat")
        except SpawnFailed as failure:
            assert "raise `ulimit -Hn`" in str(failure)
        link.ready()
        os.kill(os.getpid(), signal.SIGKILL)
    assert len(link.held) > 5
    link.release("t0")
    await start(link, "again", "cat")

    hoard = []
    try:
        while True:
            hoard.append(os.dup(0))
    except OSError:
        link.release("t1")
        hoard.append(os.dup(0))
    assert "server has too many open files" in await refusal(link, "cat")
    for fd in hoard:
        os.close(fd)
    await start(link, "refused", "cat")


async def restart(link):
    if link.cold:
        live = await start(link, "live", "cat")
        mmap.mmap(live.tape_fd, 0)[:4] = b"kept"
        os.write(live.master_fd, b"unread\n")
        await start(link, "failed", "sh", "-c", "exit 7")
        await start(link, "killed", "sh", "-c", "kill -9 $$")
        acknowledged = await start(link, "acknowledged", "true")
        await until(lambda: acknowledged.exit)
        link.release("acknowledged")
        link.ready()
        os.kill(os.getpid(), signal.SIGKILL)
    assert set(link.held) == {"live", "failed", "killed"}
    await until(lambda: link.held["failed"].exit == Exit(7, None))
    await until(lambda: link.held["killed"].exit == Exit(None, 9))
    live = link.held["live"]
    assert live.exit is None
    assert mmap.mmap(live.tape_fd, 0)[:5] == b"kept\0"
    await read_until(live, b"unread")


async def stubborn(link):
    script = """
        (trap '' HUP TERM; sleep 100 & echo $!)
        trap 'echo HUP >> signals' HUP; trap 'echo TERM >> signals' TERM
        echo END; while :; do sleep 100 & wait; done
    """
    held = await start(link, "a", "sh", "-c", script, cwd=str(Path.home()))
    bystander = await start(link, "b", "cat")
    orphan = int((await read_until(held, b"END")).split()[0])
    link.release("a")
    await until(lambda: is_gone(orphan) and not psutil.pid_exists(held.pid))
    assert (Path.home() / "signals").read_text().split()[0] == "HUP"
    assert not is_gone(bystander.pid)


async def serve(scenario):
    link = await KeeperLink.inherit()
    if scenario == "cannot_start":
        sys.exit("the journal is damaged")
    async with trio.open_nursery() as nursery:
        nursery.start_soon(link.run, lambda *_: None)
        try:
            with trio.fail_after(60):
                await globals()[scenario](link)
            (Path.home() / "passed").touch()
        finally:
            link.stop()
        nursery.cancel_scope.cancel()


if __name__ == "__main__":
    role, scenario = sys.argv[1:]
    if role == "serve":
        trio.run(serve, scenario)
    else:
        from herdr.keeper import main, server_process

        hard = 150 if scenario == "full_keeper" else resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(200, hard), hard))
        server_process.OWN_SERVER[1:] = ["-m", __spec__.name, "serve", scenario]
        sys.exit(main.run_keeper(session_paths()))
