"""What a benchmark is: a function, registered by name, that yields results."""

import contextlib
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

TOOLS = Path(__file__).parents[1] / ".tools" / "muxes"
PATIENCE = 120


@dataclass(frozen=True)
class Options:
    rounds: int
    tools: Path | None

    def tool(self, name: str) -> Path:
        """The path of tmux or zellij, fetched on first use unless a directory was given."""
        path = (self.tools or TOOLS / "bin").absolute() / name
        if not path.exists():
            if self.tools or not shutil.which("micromamba"):
                sys.exit(f"{path} is missing: install micromamba, or pass --tools DIRECTORY")
            command = ["micromamba", "create", "-qy", "-p", str(TOOLS), "-c", "conda-forge"]
            subprocess.run([*command, "tmux", "zellij"], check=True, stdout=sys.stderr)
        return path


@dataclass(frozen=True)
class Result:
    """`at_least` and `at_most` bound herdr's figure, or its ratio to that of `against`."""

    work: str
    unit: str
    herdr: float
    tmux: float | None = None
    zellij: float | None = None
    at_least: float | None = None
    at_most: float | None = None
    against: str | None = None

    @property
    def _judged(self) -> float:
        return self.herdr / getattr(self, self.against) if self.against else self.herdr

    @property
    def met(self) -> bool | None:
        if self.at_least is not None:
            return self._judged >= self.at_least
        return None if self.at_most is None else self._judged <= self.at_most

    def row(self) -> str:
        figures = [_figure(value) for value in (self.herdr, self.tmux, self.zellij)]
        target = verdict = ""
        if self.met is not None:
            sign, bound = ("≥", self.at_least) if self.at_most is None else ("≤", self.at_most)
            target = f"{sign} {_figure(bound)}" + (f"× {self.against}" if self.against else "")
            verdict = ("yes" if self.met else "NO") + (
                f" ({self._judged:.2f}×)" * bool(self.against)
            )
        return f"| {' | '.join([f'{self.work}, {self.unit}', *figures, target, verdict])} |"


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:.0f}" if value >= 100 else f"{value:.3g}"


Benchmark = Callable[[Options], Iterable[Result]]
BENCHMARKS: dict[str, Benchmark] = {}


def benchmark(function: Benchmark) -> Benchmark:
    BENCHMARKS[function.__name__] = function
    return function


@contextlib.contextmanager
def file_of(data: bytes) -> Iterator[str]:
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        yield file.name


def percentile(values: Iterable[float], share: float) -> float:
    ordered = sorted(values)
    return ordered[min(len(ordered) - 1, int(len(ordered) * share))]


def wait_until[T](condition: Callable[[], T | None], what: str) -> T:
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {PATIENCE} s for {what}")
        time.sleep(0.005)
    return value
