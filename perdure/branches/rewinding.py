"""Rewinding a job in place. The journal only grows, so the abandoned cycles and their files stay within reach."""

from collections import Counter

from perdure.branches import saving
from perdure.branches.points import after_cycle, files_at, state_at
from perdure.errors import Conflict, ToolError
from perdure.journal.entries import Rewind, Snapshot, Standing
from perdure.journal.state import Facts, State
from perdure.people import withdraw_unanswered
from perdure.prompts import prompt
from perdure.run import Run
from perdure.schema.jobs import Rewound
from perdure.store import jobs
from perdure.teams import children
from perdure.tools.catalog import tool_named

_UNDONE_WITH_THE_FILES = ("write", "edit", "revert")


async def rewind(run: Run, cycle: int) -> None:
    run.doing = "rewind"
    facts, database, key = run.facts, run.lease.database, f"{run.lease.job}-rewind-{len(run.facts.trail.rewinds)}"
    run.add(Standing(status="queued", detail=f"being rewound to cycle {cycle}"))
    point = await after_cycle(database, run.lease.job, cycle)
    old = await state_at(database, point)
    await run.workspace.stop()  # What still runs belongs to the abandoned branch.
    await saving.finish(run)
    try:
        commit = await files_at(database, point, run.snapshots)
        if await saving.save(run, before=key) is None:
            raise Conflict("the present files cannot be snapshotted first")
        stayed = await run.workspace.restore(key, run.snapshots, commit)
    except (Conflict, ToolError) as error:
        run.add(Rewind(rewound=Rewound(at=facts.cycles, to=cycle, left_at=run.lease.head, trouble=str(error))))
        await run.commit()
        return

    await withdraw_unanswered(run)
    if abandoned := set(facts.kin.awaited) - set(old.facts.kin.awaited):
        await children.dismiss(run, await jobs.among(database, list(abandoned)))
    rewound = Rewound(
        at=facts.cycles, to=cycle, left_at=run.lease.head, not_undone=_outside_effects(run, old.facts), stayed=stayed
    )
    run.add(Rewind(rewound=rewound))
    run.add(Snapshot(commit=commit))
    note = prompt("rewound", rewound=rewound, steers=_steers_since(facts, old.facts))
    old.transcript.tell([note])
    assert old.epoch is not None
    merged = _merged(facts, old).model_dump(mode="json", by_alias=True)
    run.add(old.epoch.model_copy(update={"cause": "rewind", "turns": old.transcript.turns, "facts": merged}))
    await run.commit()


def _merged(now: Facts, old: State) -> Facts:
    """What the agent did and believed goes back. What people said, and what was spent, stays."""
    then, agenda = old.facts, now.agenda.model_copy(deep=True)
    agenda.plan, agenda.findings, agenda.changes = then.agenda.plan, then.agenda.findings, then.agenda.changes
    deferrals = {item.id: item.deferral for item in then.agenda.items}
    for item in agenda.items:
        item.deferral = deferrals.get(item.id)
    restored = ("last_words", "last_tools", "momentum", "files_read", "files_changed", "alerts")
    turns = now.turns.model_copy(update={"yielded": True, "outcome": None, "last_said": then.turns.last_said})
    kept = {name: getattr(then, name) for name in restored}
    kin = now.kin.model_copy(update={"awaited": [] if _is_inherited(now, then) else then.kin.awaited})
    return now.model_copy(update=kept | {"agenda": agenda, "relore": True, "turns": turns, "kin": kin})


def _is_inherited(now: Facts, then: Facts) -> bool:
    """A fork's tally begins afresh, and its source's children are not its own."""
    return then.trail.forked_from != now.trail.forked_from


def _steers_since(now: Facts, then: Facts) -> list[str]:
    """Those that the restored conversation lacks, but for the ones that the model is about to be told anyway."""
    unheard = [sum(news.type == "steer" for news in facts.news) for facts in (then, now)]
    return now.steers[len(then.steers) - unheard[0] : len(now.steers) - unheard[1]]


def _outside_effects(run: Run, then: Facts) -> dict[str, int]:
    def ran(facts: Facts) -> Counter[str]:
        return Counter(
            {tool: sum(n for kind, n in by.items() if kind != "refused") for tool, by in facts.tally.items()}
        )

    since = ran(run.facts) - (Counter() if _is_inherited(run.facts, then) else ran(then))
    return {
        name: calls
        for name, calls in since.items()
        if name not in _UNDONE_WITH_THE_FILES and ((tool := tool_named(run, name)) is None or tool.has_effects)
    }
