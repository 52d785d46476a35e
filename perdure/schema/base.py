"""The building blocks of every public type."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Generic, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, StringConstraints, ValidationError

from perdure.errors import Invalid
from perdure.schema.docstrings import describe_fields
from perdure.text import clean_json, shorten

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)
_KINDS = {"command", "file_exists", "file_contains", "http", "output", "judge", "human", "extension", "world"}
_KINDS |= {"file", "url"}
"""Of checks, and of senses."""

Clean = BeforeValidator(clean_json)
Text = Annotated[str, StringConstraints(max_length=1_000_000, pattern=r"\S"), Clean]
Line = Annotated[str, StringConstraints(max_length=4096, pattern=r"\S"), Clean]
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$")]
JsonObject = Annotated[dict[str, Any], Clean]


def _absolute(path: str) -> str:
    if not path.startswith("/"):
        raise ValueError("must be an absolute path")
    return path


Folder = Annotated[Line, AfterValidator(_absolute)]


class Spec(BaseModel):
    """Something that a person writes: an unknown field is a mistake."""

    model_config = ConfigDict(extra="forbid", frozen=True, json_schema_extra=describe_fields, allow_inf_nan=False)


class Record(BaseModel):
    """Something that Perdure writes: a reader may be older than the writer."""

    model_config = ConfigDict(frozen=True, json_schema_extra=describe_fields)


class Page(Record, Generic[T]):
    items: list[T]
    next: str | None = None


def validated(model: type[M], fields: Mapping[str, Any]) -> M:
    """Raises `Invalid`, naming the first field at fault."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        field, cause = explain(fault["loc"], fault)
        raise Invalid(cause, field) from None


def explain(path: Sequence[str | int], fault: Mapping[str, Any]) -> tuple[str, str]:
    """One of pydantic's errors as a field, such as `checks[0].command`, and a cause. It never repeats the input."""
    # After a list's index, pydantic names the member of the union that it tried, which is no field.
    steps = [
        step
        for at, step in enumerate(path)
        if not (0 < at < len(path) - 1 and step in _KINDS and isinstance(path[at - 1], int))
    ]
    field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).removeprefix(".")
    if fault["type"] == "extra_forbidden":
        return shorten(field, 200), "there is no such field"
    if fault["type"] == "string_pattern_mismatch" and fault["ctx"]["pattern"] == r"\S":
        return field, "must not be blank"
    return field, shorten(fault["msg"].removeprefix("Value error, "), 300)
