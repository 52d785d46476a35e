"""Typed model functions: a signature and a docstring in, a validated value out, charged to the job."""

import inspect
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, get_type_hints

from pydantic import TypeAdapter
from pydantic_core import to_json

from perdure.models.base import ModelError
from perdure.models.typed import REPAIRS, Unanswered, answer
from perdure.prompts import prompt

C = TypeVar("C")
P = ParamSpec("P")
T = TypeVar("T")

MOST_REPAIRS = 10


def model_function(
    *, model: str | None = None, repairs: int = REPAIRS
) -> Callable[[Callable[Concatenate[C, P], Awaitable[T]]], Callable[Concatenate[C, P], Coroutine[Any, Any, T]]]:
    """Have a model stand in for the body of `async def name(context, …) -> Type`, which its docstring describes.

    `context` is what a tool or a hook was given. The function raises `Unanswered` if no valid value comes.
    """
    if not 0 <= repairs <= MOST_REPAIRS:
        raise ValueError(f"repairs must be from 0 to {MOST_REPAIRS}")

    def make(function: Callable[Concatenate[C, P], Awaitable[T]]) -> Any:
        signature, hints = inspect.signature(function), get_type_hints(function, include_extras=True)
        instructions = inspect.getdoc(function)
        if not (instructions and "return" in hints and signature.parameters):
            raise TypeError(
                f"{function.__name__} needs a first parameter for the context, a return type and a docstring"
            )
        returns: TypeAdapter[T] = TypeAdapter(hints["return"])

        @wraps(function)
        async def call(*args: Any, **kwargs: Any) -> T:
            from perdure.control.consult import consult  # The cycle imports the extensions.

            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            (_, context), *given = bound.arguments.items()
            run = context.run
            texts = {name: value if isinstance(value, str) else to_json(value).decode() for name, value in given}
            question = run.runtime.vault.mask(prompt("typed_question", arguments=texts))
            ask = partial(consult, run, purpose=f"function {function.__name__}", model=model)
            try:
                return await answer(ask, returns, instructions, question, repairs=repairs)
            except ModelError as error:
                raise Unanswered(str(error)) from None

        return call

    return make
