"""What a job knows of its world, its barriers, its regulator and its critic."""

from typing import Any

from pydantic import BaseModel

from perdure.schema.visits import Account


class Trials(BaseModel):
    facts: list[str] | None = None
    """The world's, once a tool has changed them."""
    reported: list[str] | None = None
    fired: dict[str, int] = {}
    """By barrier and tool."""
    account: Account = Account()
    """Of its visit to a web app."""
    regulator: str | None = None
    state: dict[str, Any] = {}
    """That regulator's."""
    told: list[str] = []
    """Its notes that the model has been told, and that still stand."""
    forgiven: bool = False
    """A person has looked since the regulator last did."""
    criticised: tuple[int, bool] = (0, False)
    """The last decision that the critic weighed, and whether it interrupted."""
