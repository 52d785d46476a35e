"""The note that a stopped job leaves. Code writes it from the journal, so it costs nothing and invents nothing."""

from perdure import checks
from perdure.journal.brief import in_brief
from perdure.models.conversation import Call
from perdure.prompts import prompt
from perdure.run import Run
from perdure.text import head_and_tail


def handoff(run: Run) -> str:
    facts = run.facts
    calls = [part for turn in run.state.transcript.turns[-12:] for part in turn.parts if isinstance(part, Call)]
    return prompt(
        "handoff",
        facts=facts,
        agenda=facts.agenda,
        describe=checks.describe,
        changed=list(facts.files_changed)[-30:],
        calls=[in_brief(call, 120) for call in calls[-5:]],
        last_words=head_and_tail(facts.last_words, 1500),
    )
