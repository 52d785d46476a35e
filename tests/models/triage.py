"""An extension whose tool asks a model for a typed value."""

from pydantic import BaseModel

from perdure.extensions import Context, Extension, model_function

extension = Extension()


class Rating(BaseModel):
    urgency: int


@model_function()
async def rate(context: Context, ticket: str) -> Rating:
    """Rate how urgent the ticket is."""


@extension.tool("reads")
async def triage(context: Context, ticket: str) -> str:
    """Rate a ticket."""
    return f"urgency {(await rate(context, ticket)).urgency}"
