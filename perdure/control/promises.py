"""Weighing what a call promised, whichever kind of check that is."""

import json
from dataclasses import replace
from functools import partial

from perdure import checks
from perdure.models.base import ModelError
from perdure.people import put_to_person
from perdure.prompts import prompt
from perdure.run import Halt, Run
from perdure.schema.approvals import Ask
from perdure.schema.checks import Check, Finding, HumanCheck, JudgeCheck, OutputCheck
from perdure.text import head_and_tail


async def weigh(run: Run, promise: Check, answer: str | None) -> Finding:
    """`answer` is what the tool said of the next call, or None if that was lost. A model or person may halt the job."""
    call, scene = run.state.pending[0], run.scene()
    match promise:
        case OutputCheck() | JudgeCheck() if answer is None:
            return Finding(passed=False)
        case OutputCheck():
            return await checks.look(promise, replace(scene, result=answer or ""))
        case JudgeCheck():
            from perdure.cycle.consult import consult  # It imports this package.

            arguments = head_and_tail(json.dumps(call.arguments, ensure_ascii=False), 4000)
            goal = prompt("promise_goal", tool=call.name, arguments=arguments)
            ask = partial(consult, run, purpose="judge", model=promise.model)
            try:
                shown = replace(scene, result=answer or "")
                return await checks.judge(promise, shown, goal=goal, evidence={}, files=[], ask=ask)
            except ModelError as error:
                raise Halt(status="blocked", reason="provider", detail=f"the judge cannot read it: {error}") from None
        case HumanCheck():
            question = prompt("promise_question", question=promise.prompt, tool=call.name, answered=answer is not None)
            asked = Ask(kind="sign_off", prompt=question, tool=call.name, arguments=call.arguments)
            ruling = await put_to_person(run, ("promise", run.state.settled), asked)
            return Finding(passed=ruling.status == "approved", output=prompt("sign_off", ruling=ruling), judgement=True)
    return await checks.look(promise, scene)
