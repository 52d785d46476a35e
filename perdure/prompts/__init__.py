"""Everything that Perdure says to a model, as Jinja templates: a long one is a file, the short ones share a TOML."""

import re
import tomllib
from datetime import timedelta
from importlib.resources import files
from typing import Any

from jinja2 import DictLoader, Environment, StrictUndefined

from perdure.text import counted


def _templates() -> dict[str, str]:
    templates: dict[str, str] = {}
    for file in files(__package__).iterdir():
        if file.name.endswith(".md"):
            templates[file.name.removesuffix(".md")] = file.read_text("utf-8")
        elif file.name.endswith(".toml"):
            templates |= tomllib.loads(file.read_text("utf-8"))
    return templates


def _quoted(text: str, tag: str = "data") -> str:
    """Fence text that came from a tool, a file or a model, so that it cannot pass for ours."""
    inert = re.sub(rf"<(?=\s*/?\s*{tag})", "&lt;", text, flags=re.IGNORECASE)
    return f"<{tag}>\n{inert}\n</{tag}>"


def _when(seconds: float) -> str:
    span = timedelta(seconds=round(abs(seconds)))
    return f"in {span}" if seconds >= 0 else f"{span} ago"


_ENVIRONMENT = Environment(
    loader=DictLoader(_templates()), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, auto_reload=False
)
_ENVIRONMENT.filters |= {"quoted": _quoted, "when": _when, "counted": counted}


def prompt(template: str, /, **values: Any) -> str:
    return _ENVIRONMENT.get_template(template).render(values).strip()
