"""What a person sends to a conversation."""

from typing import Annotated

from pydantic import Field, StringConstraints

from perdure.schema.base import Spec, Text
from perdure.schema.checks import Check

MOST_IMAGES = 5
MOST_CHECKS = 100


class Saying(Spec):
    text: Text
    images: list[Annotated[str, StringConstraints(min_length=1)]] = Field(default=[], max_length=MOST_IMAGES)
    """PNG, JPEG, GIF or WebP files, in base64."""


class Aiming(Spec):
    """With a goal, these replace the conversation's goal and checks. Checks alone are added. Neither clears both."""

    goal: Text | None = None
    checks: list[Check] = Field(default=[], max_length=MOST_CHECKS)
