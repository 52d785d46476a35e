"""Find the programs that a shell script calls. It is read, never run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from perdure.checks.guard.names import words

_TOKEN = re.compile(
    r"""\#[^\n]* | \d*>&\d | &?\d*>>? | &&|\|\||;;|\$\(|[;&|()<`\n]
      | (?: '[^']*' | "(?:\\.|[^"\\])*" | \\. | \$(?!\() | [^\s;&|()<>`'"\\$] )+""",
    re.VERBOSE | re.DOTALL,
)
_HERE_DOCUMENT = re.compile(r"""<<-?[ \t]*['"]?(\w+)['"]?([^\n]*\n).*?^\s*\1$""", re.DOTALL | re.MULTILINE)
_HERE = re.compile(r"""\$\(dirname [^()]*\)|\$\{0%/\*\}""")
_THERE = re.compile(r"""\$\(cd ("?[^\s"()]*"?) *(?:&&|;) *pwd[^()]*\)""")
_QUOTED = re.compile(r"""'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)""", re.DOTALL)
_VARIABLE = re.compile(r"\$\{(\w+)(?::?[-=]([^}]*))?\}|\$(\w+)")
_ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.DOTALL)

_OPENERS, _CLOSERS = words("then do case {"), words("fi done esac }")
_WRAPPERS = words("if else elif while until exec env export time timeout nice nohup xvfb-run cross-env npx bunx")
_LAUNCHERS = {(name, "run") for name in words("uv poetry pipenv pdm hatch rye")}
_LAUNCHERS |= {(name, "exec") for name in words("npm pnpm yarn bundle")}
_VALUED = words("--with --extra --group --python --project --directory --package")


@dataclass(frozen=True, slots=True)
class Invocation:
    words: list[str]
    settings: dict[str, str]
    """The variables assigned before it."""
    certain: bool
    """It runs, and must succeed, whenever the script succeeds."""
    muffled: bool
    """Its output goes to a file or another program."""


def invocations(script: str, here: str = ".") -> Iterator[Invocation]:
    """`here` is the script's own folder."""
    script = _HERE_DOCUMENT.sub(r"\2", script).replace("\\\n", " ")
    script = _THERE.sub(lambda match: match[1].strip('"'), _HERE.sub(lambda _: here, script))
    variables: dict[str, str] = {"PWD": "."}
    found: list[str] = []
    depth, before, muffled, target = 0, "", False, False
    for token in (*_TOKEN.findall(script), "\n"):
        if token.startswith("#") or token == "<" or re.fullmatch(r"\d*>&\d", token):
            continue
        if re.fullmatch(r"&?\d*>>?", token):
            muffled = target = True
        elif token in ("&&", "||", ";;", "$(", ";", "&", "|", "(", ")", "`", "\n"):
            if found and found[0] in _OPENERS | _CLOSERS:
                depth = max(0, depth + (1 if found.pop(0) in _OPENERS else -1))
            certain = not depth and before != "||" and "!" not in found[:2]
            called, settings = _unwrapped(found)
            variables.update(settings)
            if called or settings:
                yield Invocation(called, settings, certain, muffled or token in ("|", ")", "`") or before == "$(")
            found, before, muffled, target = [], token, False, False
        elif target:
            target = False
        else:
            word = _QUOTED.sub(lambda match: match[1] or (match[2] or "").replace('\\"', '"') or match[3] or "", token)
            for inner in re.findall(r"\$\(([^()]*)\)", word) if '"' in token else ():
                yield from (Invocation(call.words, {}, False, True) for call in invocations(inner, here))
            filled = _VARIABLE.sub(lambda m: variables.get(m[1] or m[3]) or m[2] or m[0], word)[:100_000]
            found += filled.split() if token.startswith("$") else [filled]


def _unwrapped(found: list[str]) -> tuple[list[str], dict[str, str]]:
    """Without the assignments, keywords and launchers that stand before the program."""
    settings, at = {}, 0
    while at < len(found):
        word = found[at]
        if assignment := _ASSIGNMENT.fullmatch(word):
            settings[assignment[1]] = assignment[2]
        elif word in _VALUED or tuple(found[at : at + 2]) in _LAUNCHERS:
            at += 1
        elif not (word in _WRAPPERS or word == "!" or re.fullmatch(r"-.*|\d[\d.]*[smh]?", word)):
            break
        at += 1
    return found[at:], settings
