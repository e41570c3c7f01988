"""A command that keeps running while a test reads its lines."""

import json
import subprocess

from tests.integration.harness import HERDR, PATIENCE


class Background:
    def __init__(self, session, *arguments, program=HERDR):
        self.process = subprocess.Popen(
            [program, *map(str, arguments)],
            env=session.env,
            cwd=session.home,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.finish()

    def send(self, **fields):
        print(json.dumps(fields), file=self.process.stdin, flush=True)

    def read(self):
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        return json.loads(line)

    def read_until(self, condition):
        lines = [self.read()]
        while not condition(lines[-1]):
            lines.append(self.read())
        return lines

    def complaint(self):
        return json.loads(self.process.stderr.readline())

    def finish(self):
        """The exit status. Afterwards there is nothing more to read."""
        with self.process:
            return self.process.wait(PATIENCE)
