"""The two checks that code cannot settle: a model's judgement and a person's. Either may halt the job."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from perdure import checks
from perdure.control.consult import consult
from perdure.models.base import ModelError
from perdure.people import put_to_person
from perdure.prompts import prompt
from perdure.run import Halt, Run
from perdure.schema.approvals import Ask
from perdure.schema.checks import Finding, JudgeCheck


async def ask_model(
    run: Run,
    check: JudgeCheck,
    *,
    goal: str,
    result: str,
    evidence: Mapping[str, Finding] = {},
    files: Sequence[str] = (),
) -> Finding:
    scene, ask = replace(run.scene(), result=result), partial(consult, run, purpose="judge", model=check.model)
    try:
        return await checks.judge(check, scene, goal=goal, evidence=evidence, files=files, ask=ask)
    except ModelError as error:
        raise Halt(status="blocked", reason="provider", detail=f"the judge cannot read the evidence: {error}") from None


async def ask_person(run: Run, topic: object, ask: Ask) -> Finding:
    ruling = await put_to_person(run, topic, ask)
    return Finding(passed=ruling.status == "approved", output=prompt("sign_off", ruling=ruling), judgement=True)
