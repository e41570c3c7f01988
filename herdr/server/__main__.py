"""Started by the keeper, and again whenever it ends without being asked to."""

import gc
import sys


def main() -> None:
    # Imports are most of the pause after a crash. What they make lives for ever, so the collector
    # need not walk it, then or later.
    gc.disable()
    sys.dont_write_bytecode = False
    import trio

    from herdr.server.startup import serve

    gc.freeze()
    gc.enable()
    trio.run(serve)


if __name__ == "__main__":
    main()
