"""The program that runs an agent's Python in its sandbox. It is sent there as text, and starts on every call.

It reads one request. Each task of it runs in a child of its own, within the limits, and the last line printed says how
each ended: with a `value` or an `error`. To start quickly it imports little, and quotes the names of types.
"""

import json
import os
import resource
import select
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

LARGEST = 800_000
"""Bytes of JSON in all the answers, which is less than the tail that is kept of any command's output."""
FILE = "<source>"


class Fault(Exception):
    """Says all that there is to say, without a traceback."""


def main() -> None:
    request = json.loads(sys.stdin.buffer.read())
    sys.path.append(os.getcwd())  # noqa: PTH109
    answers: list[bytes] = []
    for task in request["tasks"]:
        answer, timed_out = confined(request, task, LARGEST - sum(map(len, answers)))
        answers.append(answer)
        if timed_out or (task["do"] == "describe" and answer.startswith(b'{"error"')):
            break
    sys.stdout.buffer.write(b"\n%b[%b]\n" % (request["mark"].encode(), b",".join(answers)))


def confined(request: "Any", task: "Any", room: int) -> tuple[bytes, bool]:
    """The task's answer, and whether time ran out."""
    ours, theirs = os.pipe()
    if not (child := os.fork()):
        try:
            os.setsid()
            limit(resource.RLIMIT_DATA, request["megabytes"] << 20)
            limit(resource.RLIMIT_CORE, 0)
            with os.fdopen(theirs, "wb") as line:
                line.write(outcome(request, task) + b"\n")
        finally:
            os._exit(0)
    os.close(theirs)
    answer, deadline, timed_out = bytearray(), time.monotonic() + request["seconds"], False
    while not answer.endswith(b"\n") and len(answer) <= room:
        timed_out = not select.select([ours], [], [], max(deadline - time.monotonic(), 0))[0]
        if timed_out or not (chunk := os.read(ours, 1 << 16)):
            break
        answer += chunk
    os.close(ours)
    for target in (child, -child):
        try:  # noqa: SIM105
            os.kill(target, 9)
        except ProcessLookupError:
            pass
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if timed_out:
        error = f"It was stopped at its time limit of {request['seconds']:g} s."
    elif len(answer) > room:
        error = f"The result is over {LARGEST:,} bytes. Write it to a file instead."
    elif not answer.endswith(b"\n"):
        error = f"It ended with no result ({f'signal {-code}' if code < 0 else f'exit code {code}'})."
    else:
        return bytes(answer[:-1]), False
    return encoded({"error": error}), timed_out


def limit(kind: int, most: int) -> None:
    ceiling = resource.getrlimit(kind)[1]
    resource.setrlimit(kind, (most if ceiling == resource.RLIM_INFINITY else min(most, ceiling),) * 2)


def outcome(request: "Any", task: "Any") -> bytes:
    try:
        value = perform(request["source"], request["name"], task)
        try:
            return encoded({"value": value})
        except (TypeError, ValueError, RecursionError) as error:
            raise Fault(f"The result cannot be written as JSON: {error}") from None
    except Fault as fault:
        return encoded({"error": str(fault)})
    except MemoryError:
        pass  # Leaving the handler frees what the frames held.
    except BaseException as error:
        return encoded({"error": explained(error, request["source"])})
    return b'{"error": "It was stopped at its memory limit of %d MB."}' % request["megabytes"]


def perform(source: str, name: str, task: "Any") -> "Any":
    module = sys.modules["source"] = type(sys)("source")
    if task["do"] == "evaluate":
        return evaluate(source, vars(module))
    exec(compile(source, FILE, "exec"), vars(module))
    function = vars(module).get(name)
    if not callable(function) or isinstance(function, type):
        raise Fault(f"The source must define a function named {name}.")
    if task["do"] == "describe":
        return signature(function)
    value = function(**task["arguments"])
    if hasattr(value, "__await__"):
        import asyncio

        return asyncio.run(value)
    return value


def evaluate(source: str, names: "dict[str, Any]") -> str | None:
    import ast

    names["__name__"] = "__main__"
    tree = ast.parse(source, FILE)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, FILE, "exec"), names)
    value = eval(compile(ast.Expression(last.value), FILE, "eval"), names) if isinstance(last, ast.Expr) else None
    return None if value is None else repr(value)


def signature(function: "Callable[..., Any]") -> "dict[str, Any]":
    import inspect
    import typing

    hints = typing.get_type_hints(function, include_extras=True)
    properties, required = {}, []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise Fault(f"The parameter {name} cannot be given by name. Use no *args, **kwargs or /.")
        if name not in hints:
            raise Fault(f"The parameter {name} has no type annotation.")
        properties[name] = schema(hints[name])
        if parameter.default is parameter.empty:
            required.append(name)
        elif isinstance(parameter.default, str | int):
            properties[name]["default"] = parameter.default
        elif parameter.default is None and "anyOf" not in properties[name]:
            properties[name] = {"anyOf": [properties[name], {"type": "null"}]}
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def schema(hint: "Any") -> "dict[str, Any]":
    import collections.abc as abc
    import types
    import typing

    plain = {str: "string", int: "integer", float: "number", bool: "boolean", None: "null", type(None): "null"}
    kind, inner = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind in plain:
        return {"type": plain[kind]}
    if kind in (typing.Any, object):
        return {}
    if kind in (typing.Annotated, typing.Required, typing.NotRequired):
        notes = " ".join(note for note in inner[1:] if isinstance(note, str))
        return schema(inner[0]) | ({"description": notes} if notes else {})
    if kind in (typing.Union, types.UnionType):
        return {"anyOf": [schema(choice) for choice in inner]}
    if kind is typing.Literal:
        return {"enum": list(inner)}
    if kind in (list, abc.Sequence, abc.Iterable):
        return {"type": "array"} | ({"items": schema(inner[0])} if inner else {})
    if kind in (dict, abc.Mapping) and inner[:1] in ((), (str,)):
        return {"type": "object"} | ({"additionalProperties": schema(inner[1])} if inner else {})
    if typing.is_typeddict(hint):
        fields = {name: schema(each) for name, each in typing.get_type_hints(hint, include_extras=True).items()}
        return {"type": "object", "properties": fields, "required": sorted(hint.__required_keys__)}
    raise Fault(
        f"JSON cannot supply a {hint}. Use str, int, float, bool, None, list, dict with str keys, TypedDict, Literal, "
        "Any, or unions of those."
    )


def explained(error: BaseException, source: str) -> str:
    import linecache
    import traceback

    linecache.cache[FILE] = (len(source), None, source.splitlines(keepends=True), FILE)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == FILE]
    return "".join([*traceback.format_list(frames[-5:]), *traceback.format_exception_only(error)]).strip()[:100_000]


def encoded(answer: object) -> bytes:
    return json.dumps(answer, ensure_ascii=False, allow_nan=False).encode(errors="replace")


if __name__ == "__main__":
    main()
