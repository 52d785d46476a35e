"""What reaches a job from a schedule or a hook: its precheck, and data that is never an instruction."""

from perdure.journal.entries import Precheck
from perdure.journal.messages import Tidings
from perdure.journal.momentum import fingerprint
from perdure.journal.transcript import CHARS_PER_TOKEN
from perdure.people import put_to_person
from perdure.prompts import prompt
from perdure.run import Halt, Run, now
from perdure.schema.approvals import Ask
from perdure.text import head_and_tail
from perdure.tools.base import Context
from perdure.tools.shell import LONGEST_TIMEOUT, bash
from perdure.workspace.runner.claims import call_id

NOTHING_TO_DO = 1
WINDOW_SHARE = 0.1
LONGEST_SHOWN = 20_000
SHORTEST_SHOWN = 200


async def precheck(run: Run) -> None:
    """Runs once whatever crashes, like any command: it may well note what it has seen."""
    command = run.facts.precheck
    if not command:
        return
    run.doing = "precheck"
    if fault := run.runtime.sandbox_fault:
        ask = Ask(kind="call", prompt=f"Run the precheck with no sandbox? {fault}", arguments={"command": command})
        if (await put_to_person(run, "precheck", ask)).status != "approved":
            raise Halt(status="cancelled", detail="the precheck was not approved")

    key = f"{run.lease.job}-precheck"
    context = Context(key, run.workspace, now(), secrets=run.secrets, mask=run.runtime.vault.mask)
    result = await run.unless_drained(bash.run(context, bash.arguments(command=command, timeout=LONGEST_TIMEOUT)))
    code = (run.workspace.record(call_id(key)) or {}).get("exit_code")
    run.add(Precheck(exit_code=code, tidings=Tidings(by="precheck", about=prompt("precheck_ran"), data=result.text)))
    if code == NOTHING_TO_DO:
        raise Halt(status="done", outcome="unverified", detail="the precheck found nothing to do")
    # One that a power cut stopped may have noted something as seen, so the model had better look.
    if code != 0 and not result.unknown:
        how = f"did not end within {LONGEST_TIMEOUT} s" if code is None else "failed"
        raise Halt(status="failed", detail=f"the precheck {how}: {head_and_tail(result.text, 1000)}")


def told(run: Run, tidings: Tidings, window: int, among: int) -> str:
    """As the model reads it, sharing with the others a fixed part of the window."""
    room = min(int(window * WINDOW_SHARE) * CHARS_PER_TOKEN // among, LONGEST_SHOWN)
    shown = head_and_tail(tidings.data, max(room, SHORTEST_SHOWN))
    whole = shown != tidings.data and run.workspace.keep(f"tidings-{fingerprint(tidings.data)}", tidings.data)
    return prompt("tidings", about=tidings.about, data=shown, whole=whole)
