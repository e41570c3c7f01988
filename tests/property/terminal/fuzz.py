"""Try the terminal's laws on random output: python -m tests.property.terminal.fuzz [SECONDS]."""

import argparse
import itertools
import random
import sys
import time
import traceback

from tests.property.terminal.laws import LAWS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seconds", type=float, nargs="?", default=600, help="of CPU time")
    parser.add_argument("--seed", type=int, default=random.randrange(1 << 32), help="the first")
    arguments = parser.parse_args()
    unbroken = list(LAWS)
    for count in itertools.count(1):
        seed = arguments.seed + count - 1
        for law in unbroken[:]:
            try:
                law(random.Random(seed))
            except Exception:
                traceback.print_exc()
                print(f"{law.__name__} fails with --seed {seed}", flush=True)
                unbroken.remove(law)
        if time.process_time() > arguments.seconds or not unbroken:
            break
    print(f"{count} seeds from {arguments.seed}: {len(unbroken)} of {len(LAWS)} laws hold")
    return unbroken != LAWS


if __name__ == "__main__":
    sys.exit(main())
