"""A turn with no call is only a claim. Here it meets the checks, and the job ends or is sent back."""

from collections.abc import Mapping

from perdure import checks
from perdure.control.judgement import ask_model, ask_person
from perdure.cycle import critic
from perdure.cycle.phases import pulse, reflect
from perdure.extensions.hooks import require_checks
from perdure.journal.entries import Checked, Met
from perdure.models.json_replies import output_of
from perdure.people import put_to_person
from perdure.prompts import prompt
from perdure.run import Halt, Run
from perdure.schema.approvals import Ask
from perdure.schema.checks import Change, Check, CommandCheck, Finding, HumanCheck, JudgeCheck, OutputCheck
from perdure.schema.jobs import Outcome
from perdure.teams.joining import gather


def needs_checking(run: Run) -> bool:
    agenda = run.facts.agenda
    if run.facts.job.conversation:
        return run.facts.turns.unmet
    return bool(agenda.operator_checks() or run.facts.job.protect or any(step.checks for step in agenda.plan))


async def settle_claim(run: Run) -> None:
    await run.gate()
    run.doing = "verify"
    stands = await _is_informed(run) and await _survives(run)
    if stands and run.facts.job.conversation and needs_checking(run):
        run.add(Met(outcome=ending(run).standing.outcome or "unverified"))
    await reflect(run)
    # A conversation does not end here: its next cycle finds that the turn is the person's.
    await pulse(run, ending(run) if stands and not run.facts.job.conversation else None)


async def _is_informed(run: Run) -> bool:
    """A claim made before the model heard the latest steer, or its children's results, is no claim at all."""
    if run.facts.news or run.facts.turns.interrupted:
        return False
    if run.facts.kin.awaited:
        await gather(run, tell=True)
        return False
    return True


async def _survives(run: Run) -> bool:
    passed = await holds(run)
    if await critic.objects(run, refuted=not passed) and passed:
        run.add(Checked(findings={}, sent_back=True))
        return False
    return passed


async def holds(run: Run) -> bool:
    """Code checks first, then a model's judgement, then a person's: each only if those before it passed."""
    agenda = run.facts.agenda
    if run.facts.job.require_plan and not (agenda.plan or run.facts.job.conversation):
        return _send_back(run, {}, prompt("plan_missing"))
    if not needs_checking(run):
        return True
    require_checks(run)
    return await _code_checks_pass(run) and await _judgements_pass(run) and await _files_outlast_the_job(run)


async def _judgements_pass(run: Run) -> bool:
    agenda = run.facts.agenda
    judged = [(key, c) for key, c in agenda.binding_checks().items() if isinstance(c, JudgeCheck | HumanCheck)]
    for key, check in sorted(judged, key=lambda each: isinstance(each[1], HumanCheck)):
        run.add(Checked(findings={key: await _judgement(run, key, check)}))
        if not agenda.passed(key):
            return _send_back(run, {key: check})
    return True


async def _files_outlast_the_job(run: Run) -> bool:
    """What the job leaves is what counts, and a process of its own could still be changing that."""
    files = {key: check for key, check in run.facts.agenda.binding_checks().items() if checks.is_cheap(check)}
    if files:
        await run.workspace.stop()
    for key, check in files.items():
        if not (found := await checks.look(check, run.scene())).passed:
            run.add(Checked(findings={key: found}, notes=[prompt("processes_stopped")]))
            return _send_back(run, {key: check})
    return True


async def _code_checks_pass(run: Run) -> bool:
    facts, agenda = run.facts, run.facts.agenda
    operators = _by_code(agenda.operator_checks())
    own = _by_code({key: check for step in agenda.plan for key, check in step.numbered().items()})
    if refusal := await _refusal_to_run_unconfined(run, operators | own):
        return _send_back(run, {}, refusal)

    told, scene = {change.digest for change in agenda.changes}, run.scene()
    await checks.record(scene)
    # The agent's own go first and apart, so that nothing they do can help the operator's.
    informative = {key: await run.unless_drained(checks.look(check, scene)) for key, check in own.items()}
    found = await run.unless_drained(checks.examine(operators, scene))
    run.add(Checked(findings=informative | found.findings, changes=found.changes))

    failed = {key: check for key, check in _by_code(agenda.binding_checks()).items() if not agenda.passed(key)}
    disputed = [change for change in found.changes if change.allowed is None]
    insisted = all(change.digest in told and change.digest not in facts.ruled_changes for change in disputed)
    if disputed and insisted and failed.keys() <= found.pass_as_is:
        await _ask_about(run, disputed)
        return await _code_checks_pass(run)
    return _send_back(run, failed) if failed or disputed else True


def _by_code(among: Mapping[str, Check]) -> dict[str, Check]:
    return {key: check for key, check in among.items() if not isinstance(check, JudgeCheck | HumanCheck)}


async def _refusal_to_run_unconfined(run: Run, among: Mapping[str, Check]) -> str | None:
    commands = [check.command for check in among.values() if isinstance(check, CommandCheck)]
    if not (commands and run.runtime.sandbox_fault):
        return None
    question = f"Run the checks with no sandbox? {run.runtime.sandbox_fault}"
    ask = Ask(kind="call", prompt=question, tool="checks", arguments={"commands": commands})
    ruling = await put_to_person(run, ("checks", commands), ask)
    return None if ruling.status == "approved" else prompt("not_approved", ruling=ruling)


async def _ask_about(run: Run, changes: list[Change]) -> None:
    question = f"The agent changed what judges it: {', '.join(change.path for change in changes[:10])}. Allow that?"
    digests = [change.digest for change in changes]
    await put_to_person(run, digests, Ask(kind="change", prompt=question, changes=changes))


async def _judgement(run: Run, key: str, check: JudgeCheck | HumanCheck) -> Finding:
    facts, agenda = run.facts, run.facts.agenda
    if isinstance(check, HumanCheck):
        ask = Ask(kind="sign_off", prompt=check.prompt, arguments={"result": facts.last_words})
        return await ask_person(run, key, ask)
    shown = {key: other for key, other in _by_code(agenda.binding_checks()).items() if not other.hidden}
    return await ask_model(
        run,
        check,
        goal=facts.turns.goal or facts.job.goal,
        result=facts.last_words,
        evidence={checks.describe(other): agenda.findings[key] for key, other in shown.items()},
        files=list(facts.files_changed),
    )


def _send_back(run: Run, failed: Mapping[str, Check], note: str | None = None) -> bool:
    facts = run.facts
    note = note or prompt(
        "sent_back", failed=failed, agenda=facts.agenda, rulings=facts.ruled_changes, describe=checks.describe
    )
    run.add(Checked(findings={}, notes=[note], sent_back=True))
    return False


def ending(run: Run) -> Halt:
    agenda, result = run.facts.agenda, run.facts.last_words
    outcome: Outcome = "verified" if agenda.operator_checks() else "unverified"
    if any(agenda.status(item) != "passed" for item in agenda.items):
        outcome = "partial"
    typed = any(isinstance(check, OutputCheck) for check in agenda.binding_checks().values())
    return Halt(status="done", outcome=outcome, result=result, output=output_of(result) if typed else None)
