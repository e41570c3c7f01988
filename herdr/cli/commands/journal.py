"""Checking, printing and repairing a session's journal. None of these needs a server."""

from typing import Annotated

from herdr.cli.call import Call, print_json
from herdr.cli.past import journal_of
from herdr.journal import repair, verify
from herdr.journal.errors import REPAIR_ADVICE
from herdr.protocol.command_line import command


@command("journal verify")
def check(call: Call, json: Annotated[bool, "Print JSON"] = False) -> int:
    """Check every record and snapshot. Exits 0 only if all of them are sound."""
    with journal_of(call) as past:
        report = verify.verify(past)
    counts = {name: getattr(report, name) for name in ("records", "segments", "snapshots")}
    if json:
        extent = {"oldest_seq": report.oldest, "seq": report.seq}
        print_json({"ok": not report.problems, **counts, **extent, "problems": report.problems})
    elif report.problems:
        print(*report.problems, *([REPAIR_ADVICE] if report.damage else []), sep="\n")
    else:
        summary = ", ".join(f"{name} {count}" for name, count in counts.items())
        print(f"ok: {summary}, seq {report.oldest} to {report.seq}")
    return 1 if report.problems else 0


@command("journal log")
def log(
    call: Call,
    after: Annotated[int | None, "Only the events above this seq"] = None,
    json: Annotated[bool, "Accepted and ignored"] = False,
) -> None:
    """Print the stored events, oldest first, as one line of JSON each."""
    with journal_of(call) as past:
        start = min(past.reader.bases(), default=0) if after is None else after
        for record in past.reader.records(start):
            origin = {"ts": record.ts, "cause": record.cause}
            if record.key is not None:
                origin["idempotency_key"] = record.key
            for seq, (name, version, fields) in enumerate(record.events, record.seq):
                if seq > start:
                    event = {"event": name, "version": version, "data": fields}
                    print_json({"seq": seq, **origin, **event})


@command("journal repair")
def mend(call: Call) -> None:
    """Set damaged files aside, so that the session starts with all that can still be read."""
    with journal_of(call) as past:
        done = repair.repair(past)
    if done is None:
        print("nothing is damaged")
        return
    print(f"moved to {done.set_aside}:", *done.files, sep="\n  ")
    if done.lost_newest:
        print(f"The session is as it was at seq {done.seq}. Later changes are lost.")
    else:
        print("The session's state is complete.")
