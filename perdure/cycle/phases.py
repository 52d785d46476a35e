"""The phases around the act: observe, recall, ground and decide before it; reflect and pulse after."""

from dataclasses import replace

from perdure import checks
from perdure.branches import saving
from perdure.control import breakers, budget, regulation
from perdure.control.consult import consult
from perdure.cycle import critic, dialectic, watchdog
from perdure.cycle.drives import grounding
from perdure.cycle.epochs import keep_epoch
from perdure.cycle.occasions import told
from perdure.cycle.senses import perceive
from perdure.extensions import hooks
from perdure.journal import entries as e
from perdure.journal.messages import AddItem, Aim, Inject, News, Reject, Restored, Say, Steer, Tidings
from perdure.journal.momentum import STUCK_AT
from perdure.learning.briefing import brief
from perdure.memory.recalling import reminders
from perdure.models.base import ModelError, Request
from perdure.people import withdraw_unanswered
from perdure.prompts import prompt
from perdure.run import Halt, Run
from perdure.tools.suppliers import restock


async def observe(run: Run) -> None:
    """Take in what people have said and what the senses show, unless the job may not go on."""
    run.doing = "observe"
    budget.enforce(run, new_cycle=True)
    if run.facts.momentum.staleness >= STUCK_AT and not run.facts.coached:
        await dialectic.rescue(run)
    breakers.stop_if_stuck(run)
    if not run.surroundings:
        await restock(run)
        if run.state.epoch is None:
            await brief(run)
    await keep_epoch(run)
    await hooks.job_started(run)
    readings, sensed = await perceive(run)
    sensed += await run.surroundings.sense() if run.surroundings else []
    heard = [await _told(run, news) for news in run.facts.news]
    stopped = [prompt("was_interrupted")] if run.facts.turns.interrupted else []
    images = [image for news in run.facts.news if isinstance(news, Say) for image in news.images]
    run.add(e.Observe(notes=[*stopped, *heard, *sensed], images=images, readings=readings))


async def _told(run: Run, news: News) -> str:
    match news:
        case Steer() | Say():
            return prompt("steer", text=news.text)
        case Aim():
            return prompt("aimed", aim=news, describe=checks.describe)
        case AddItem():
            return prompt("new_item", item=news.item, describe=checks.describe)
        case Tidings():
            return told(run, news, await run.runtime.models.get(run.model_name).window(), len(run.facts.news))
        case Inject():
            return prompt("injected", text=news.text)
        case Reject():
            return prompt("rejected", reason=news.reason)
        case Restored():
            return prompt("restored", at=news.at)


async def recall(run: Run) -> None:
    """Once an epoch, remind the model of what may bear on the work."""
    run.doing = "recall"
    run.add(e.Recall(notes=[] if run.state.reminded or run.surroundings else await reminders(run)))


async def ground(run: Run) -> None:
    """Tell the model what only code can know for sure."""
    run.doing = "ground"
    if run.facts.wants_inspection:
        await watchdog.inspect(run)
    run.add(grounding(run))
    await regulation.review(run)


async def decide(run: Run) -> None:
    run.doing = "decide"
    epoch = run.state.epoch
    assert epoch is not None
    request = Request(epoch.system, run.state.transcript.turns, epoch.tools, run.lease.blob)
    try:
        if run.facts.agent.dialectic and not run.state.deliberated:
            await dialectic.deliberate(run, request)
        with run.runtime.narrator.of(run.lease, run.state.cycle) as hear:
            reply = await consult(run, replace(request, hear=hear), "decide")
    except ModelError:
        return  # The request was too long, so the next pass begins with a compaction.
    await saving.finish(run)
    run.add(e.Decide(parts=reply.parts, stop=reply.stop, usage=reply.usage))
    await run.commit()


async def reflect(run: Run) -> None:
    """Close the items whose cheap checks now pass, and ask whether the cycle got anywhere."""
    run.doing = "reflect"
    await hooks.cycle_ended(run)
    state = run.state
    if state.calls:
        await critic.objects(run)
        await _sweep(run)
    notes = [prompt(f"stop_{state.stop}")] if state.stop in ("cut_off", "malformed", "refusal") else []
    warning = await breakers.assess(run)
    run.add(e.Reflect(notes=[*notes, *warning], warning=bool(warning), staleness=run.facts.momentum.staleness))


async def _sweep(run: Run) -> None:
    agenda = run.facts.agenda
    for task in agenda.tasks():
        if agenda.status(task) == "open" and task.checks and all(map(checks.is_cheap, task.checks)):
            scene = run.scene()
            findings = {key: await checks.look(check, scene) for key, check in task.numbered().items()}
            # Hidden checks are left to the claim: told at once, the model could feel its way to them.
            if all(found.passed for found in findings.values()) and not any(check.hidden for check in task.checks):
                run.add(e.Checked(findings=findings, notes=[prompt("item_passed", task=task)]))


async def pulse(run: Run, halt: Halt | None = None) -> None:
    """Close the cycle, and commit it together with the halt that it ends in, if any."""
    run.doing = "pulse"
    await withdraw_unanswered(run)
    run.add(e.Pulse(tokens=run.facts.usage.tokens, usd=run.facts.usage.usd, files_changed=run.facts.trail.unsaved))
    if run.state.stop == "refusal":
        detail = "the model refused to go on. Steer the job, or cancel it."
        halt = Halt(status="blocked", reason="provider", detail=detail)
    if halt:
        raise halt
    saving.begin(run)
    await run.commit()
