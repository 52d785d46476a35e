"""From a template to a response. Whatever a template prints is escaped, and loses its control characters."""

from datetime import UTC, datetime
from functools import cache
from typing import Any
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from api.console import filters
from api.service import Caller
from perdure.checks import describe
from perdure.journal.momentum import resource
from perdure.schema.access import SCOPES
from perdure.text import counted, head_and_tail, printable, shorten

_FILTERS = (
    *(filters.markdown, filters.headline, filters.tone, filters.standing, counted, filters.relative),
    *(filters.timing, filters.dollars, filters.compact, filters.as_text, filters.as_json, filters.sentence),
    *(filters.asks_for, filters.edit_as_diff, filters.diff_lines, describe, resource, shorten, head_and_tail, quote),
)


def _shown(value: Any) -> Any:
    if value is None:
        return ""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("api.console"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {each.__name__: each for each in _FILTERS}
    templates.globals["now"] = lambda: datetime.now(UTC)
    return templates


def render(template: str, caller: Caller | None, proof: str = "", **values: Any) -> str:
    """Without a `proof`, it is the same for all of one scope, and the page's script adds theirs to its forms."""
    may = SCOPES[: SCOPES.index(caller.scope) + 1] if caller else ()
    return _templates().get_template(f"{template}.html").render(viewer=caller, may=may, proof=proof, **values)


def page(request: Request, template: str, status: int = 200, /, **values: Any) -> Response:
    proof = getattr(request.state, "proof", "")
    return HTMLResponse(render(template, request.scope.get("caller"), proof, url=request.url, **values), status)


def see(path: str) -> Response:
    return RedirectResponse(path, 303)


def back(request: Request) -> Response:
    """To the page that the form was on."""
    referrer, home = request.headers.get("referer", ""), f"//{request.headers['host']}/"
    return see("/" + referrer.partition(home)[2].lstrip("/\\"))
