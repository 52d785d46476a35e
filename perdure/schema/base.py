"""The building blocks of every public type."""

from typing import Annotated, Any, Generic, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints

from perdure.text import clean_json

T = TypeVar("T")

Clean = BeforeValidator(clean_json)
Text = Annotated[str, StringConstraints(max_length=1_000_000, pattern=r"\S"), Clean]
Line = Annotated[str, StringConstraints(max_length=4096, pattern=r"\S"), Clean]
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$")]
JsonObject = Annotated[dict[str, Any], Clean]


class Spec(BaseModel):
    """Something that a person writes: an unknown field is a mistake."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False)


class Record(BaseModel):
    """Something that Perdure writes: a reader may be older than the writer."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class Page(Record, Generic[T]):
    items: list[T]
    next: str | None = None
