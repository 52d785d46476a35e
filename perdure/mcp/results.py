"""A server's answer as a model reads it."""

import base64
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from perdure.errors import ToolError
from perdure.tools.base import Result
from perdure.workspace.images import picture

if TYPE_CHECKING:
    from mcp_types import CallToolResult

MOST_IMAGES = 8


def result_of(answer: "CallToolResult") -> Result:
    texts: list[str] = []
    images: list[tuple[str, bytes]] = []
    for block in answer.content:
        item = block.resource if block.type == "resource" else block
        kind, data = getattr(item, "mime_type", None) or "data", getattr(item, "data", getattr(item, "blob", ""))
        if (text := getattr(item, "text", None)) is not None:
            texts.append(text)
        elif block.type == "resource_link":
            texts.append(f"[{block.name}: {block.uri}] {block.description or ''}".rstrip())
        elif (block.type == "image" or kind.startswith("image/")) and len(images) < MOST_IMAGES:
            try:
                raw = base64.b64decode(data)
                about, media_type, fitted = picture(io.BytesIO(raw), "This", len(raw))
                texts.append(about)
                images.append((media_type, fitted))
            except (ToolError, ValueError):
                texts.append(f"[An image ({kind}) that is damaged, too large or of a kind that cannot be shown.]")
        else:
            texts.append(f"[About {len(data) * 3 // 4:,} bytes of {kind}, which cannot be shown.]")
    if answer.structured_content is not None and not _said(answer.structured_content, texts):
        texts.append(json.dumps(answer.structured_content, ensure_ascii=False))
    return Result("\n".join(texts), ok=not answer.is_error, images=tuple(images))


def _said(structured: Any, texts: list[str]) -> bool:
    """Most servers send the same result twice, once as text."""
    said = set(_words(texts))
    for text in texts:
        with suppress(ValueError, RecursionError):
            said.update(_words(json.loads(text)))
    return bool(texts) and said.issuperset(_words(structured))


def _words(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _words(inner)
    elif value is not None:
        yield from re.findall(r"\w+", value if isinstance(value, str) else json.dumps(value))
