"""A call in one line, for a person."""

import json

from perdure.journal.catalog import unwrapped
from perdure.journal.momentum import resource
from perdure.models.conversation import Call
from perdure.text import shorten


def in_brief(call: Call, width: int) -> str:
    """The tool and what it acts on, or else its arguments."""
    call = unwrapped(call)
    given = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in call.arguments.items())
    return f"{shorten(call.name, 64)} {shorten(resource(call) or ' '.join(given), width)}".strip()
