"""A model's answer as a validated value."""

import pytest
from pydantic import BaseModel, Field, TypeAdapter

from perdure.models.base import Reply
from perdure.models.conversation import Prose
from perdure.models.typed import Unanswered, answer
from perdure.schema.usage import Usage


class Triage(BaseModel):
    urgency: int = Field(le=5)


def answering(*texts, stop="done"):
    async def ask(request):
        ask.requests.append(request)
        return Reply([Prose(text=texts[len(ask.requests) - 1])], stop, Usage())

    ask.requests = []
    return ask


async def test_a_wrong_answer_goes_back_with_its_faults():
    ask = answering("Very urgent.", '{"urgency": 9}', 'Here:\n```json\n{"urgency": 5}\n```')
    assert await answer(ask, TypeAdapter(Triage), "Rate it.", "The roof is on fire.") == Triage(urgency=5)
    assert '"maximum":5' in ask.requests[0].system
    assert "urgency: Input should be less than or equal to 5" in ask.requests[2].turns[-1].parts[0].text


async def test_repair_is_bounded_and_a_reply_that_was_cut_off_is_no_answer():
    ask = answering("[1]", "[1]", "[1]", stop="cut_off")
    with pytest.raises(Unanswered, match="not whole"):
        await answer(ask, TypeAdapter(list[int]), "Count.", "Go.", repairs=1)
    assert len(ask.requests) == 2
