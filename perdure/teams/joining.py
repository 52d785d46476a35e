"""Giving a parent its children's results and files."""

from perdure.branches import saving
from perdure.journal.entries import Join
from perdure.prompts import prompt
from perdure.run import Run
from perdure.store import jobs
from perdure.teams import children
from perdure.text import head_and_tail

LONGEST_RESULT = 8000


async def gather(run: Run, *, tell: bool = False) -> str:
    """Halts until every awaited child has ended. With `tell`, the report goes into the conversation."""
    awaited = list(run.facts.kin.awaited)
    found = await jobs.among(run.lease.database, awaited)
    await children.wait_for(run, found)
    reports = []
    for child in found:
        changed, conflict = await children.take_in(run, child) if child.status == "done" else ([], "")
        kept = conflict and run.workspace.keep(f"conflict-{child.id}", conflict)
        said = head_and_tail(child.result or child.detail or "", LONGEST_RESULT)
        reports.append(prompt("child_report", child=child, said=said, changed=changed, conflict=kept))
    await saving.save(run)
    report = "\n\n".join(reports)
    run.add(Join(children=awaited, notes=[report] if tell else []))
    return report
