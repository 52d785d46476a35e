"""Weighing what a call promised, whichever kind of check that is."""

import json
from dataclasses import replace

from perdure import checks
from perdure.control.judgement import ask_model, ask_person
from perdure.prompts import prompt
from perdure.run import Run
from perdure.schema.approvals import Ask
from perdure.schema.checks import Check, Finding, HumanCheck, JudgeCheck, OutputCheck
from perdure.text import head_and_tail


async def weigh(run: Run, promise: Check, answer: str | None) -> Finding:
    """`answer` is what the tool said of the next call, or None if that was lost. A model or person may halt the job."""
    call = run.state.pending[0]
    match promise:
        case OutputCheck() | JudgeCheck() if answer is None:
            return Finding(passed=False)
        case OutputCheck():
            return await checks.look(promise, replace(run.scene(), result=answer or ""))
        case JudgeCheck():
            arguments = head_and_tail(json.dumps(call.arguments, ensure_ascii=False), 4000)
            goal = prompt("promise_goal", tool=call.name, arguments=arguments)
            return await ask_model(run, promise, goal=goal, result=answer or "")
        case HumanCheck():
            question = prompt("promise_question", question=promise.prompt, tool=call.name, answered=answer is not None)
            ask = Ask(kind="sign_off", prompt=question, tool=call.name, arguments=call.arguments)
            return await ask_person(run, ("promise", run.state.settled), ask)
    return await checks.look(promise, run.scene())
