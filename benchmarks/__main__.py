"""Run benchmarks and print a table. Exits with 1 if a target is missed."""

import argparse
import importlib
import os
import pkgutil
import platform
import sys
from pathlib import Path

import benchmarks
from benchmarks.harness import BENCHMARKS, Options


def main() -> int:
    for module in pkgutil.iter_modules(benchmarks.__path__):
        if module.name != "__main__":
            importlib.import_module(f"benchmarks.{module.name}")
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--rounds", type=int, default=5, help="a figure is the median of these")
    parser.add_argument(
        "--tools",
        type=Path,
        metavar="DIRECTORY",
        help="where tmux and zellij are (default: fetched by micromamba into .tools/)",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"no benchmark named {', '.join(sorted(unknown))}")
    options = Options(arguments.rounds, arguments.tools)

    print(f"{platform.platform()}, {os.cpu_count()} CPUs, Python {platform.python_version()}")
    print(f"load average {os.getloadavg()[0]:.1f}\n")
    print("| Work | herdr | tmux | zellij | Target | Met |\n|---|---|---|---|---|---|")
    missed = False
    for name in arguments.names or BENCHMARKS:
        for result in BENCHMARKS[name](options):
            print(result.row(), flush=True)
            missed |= result.met is False
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
