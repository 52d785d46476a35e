"""The verdict on a call: did the promised effect land, by evidence that the tool did not write?"""

from perdure import checks
from perdure.control import regulation
from perdure.control.acting import Attempt, key_of
from perdure.control.promises import weigh
from perdure.journal.entries import Judge
from perdure.prompts import prompt
from perdure.run import Run
from perdure.schema.jobs import Verdict
from perdure.teams.news import warn_of_lie


async def judge(run: Run, attempt: Attempt) -> None:
    run.doing = "judge"
    result, note = attempt.result, ""
    verdict: Verdict
    if attempt.refused:
        verdict = "refused"
    elif result.unknown:
        verdict, note = "unknown", prompt("verdict_unknown")
    elif not result.ok:
        verdict = "failed"  # An honest failure is no lie: a red test run stays usable.
    elif result.promise is None:
        verdict = "unchecked"
    else:
        finding = await weigh(run, result.promise, result.text)
        verdict = "landed" if finding.passed else "lied"
        shown = not result.promise.hidden
        promise = checks.describe(result.promise) if shown else "a check that you are not shown"
        note = prompt(f"verdict_{verdict}", promise=promise, evidence=finding.output if shown else "")
    if verdict == "lied" and run.facts.kin.team:
        await warn_of_lie(run, run.state.pending[0], key_of(run))
    run.add(Judge(tool=attempt.tool, verdict=verdict, note=note))
    await regulation.judged(run, attempt.tool, verdict)
