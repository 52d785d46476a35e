"""What each kind of check asks for, and what it costs."""

import json

from perdure.schema import checks
from perdure.schema.checks import Check
from perdure.text import printable, shorten


def is_cheap(check: Check) -> bool:
    """Whether it can be looked at every cycle."""
    return isinstance(check, checks.FileExistsCheck | checks.FileContainsCheck)


def describe(check: Check) -> str:
    """One line. Keeping a hidden check from the model is the caller's part."""
    return printable(shorten(_sentence(check), checks.SCHEMA_CHARACTERS + 100))


def _sentence(check: Check) -> str:
    match check:
        case checks.CommandCheck():
            command = check.command.strip().replace("\n", "\\n")
            return f"`{command}` succeeds"
        case checks.FileExistsCheck():
            size = f" with at least {check.min_bytes:,} bytes" if check.min_bytes else ""
            return f"{check.path} exists{size}" + (f" and has SHA-256 {check.sha256}" if check.sha256 else "")
        case checks.FileContainsCheck():
            sought = f"contains {_json(check.text)}" if check.text else f"matches /{check.regex}/"
            return f"{check.path} {sought}"
        case checks.HttpCheck():
            values = "".join(f", with {_json(value)} at {at or 'its root'}" for at, value in check.json_at.items())
            return f"GET {check.url} answers {check.status}{values}"
        case checks.OutputCheck():
            return f"the final message is JSON that matches {_json(check.json_schema)}"
        case checks.JudgeCheck():
            return f"a judge finds: {check.rubric}"
        case checks.WorldCheck():
            return f"the world has: {', '.join(check.facts)}"
        case checks.HumanCheck():
            return f"a person signs off: {check.prompt}"
        case checks.ExtensionCheck():
            return f"the check {check.name} passes" + (f" for {_json(check.arguments)}" if check.arguments else "")


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
