"""A page as a persona sees it: text and numbered controls."""

import json
import re
import unicodedata
from typing import NamedTuple, Self

_STRING = r'"(?:[^"\\]|\\.)*"'
_CONTROL = re.compile(rf"^\[(\d+)\] (\S+) ({_STRING})(?: = ({_STRING}))?", re.MULTILINE)
_TEXT = "\nText:\n"


class Control(NamedTuple):
    number: int
    role: str
    name: str
    value: str | None = None
    remark: str = ""

    def __str__(self) -> str:
        value = "" if self.value is None else f" = {json.dumps(self.value, ensure_ascii=False)}"
        remark = f" ({self.remark})" if self.remark else ""
        return f"[{self.number}] {self.role} {json.dumps(self.name, ensure_ascii=False)}{value}{remark}"


class View(NamedTuple):
    controls: list[Control]
    text: str

    def __str__(self) -> str:
        """The controls come first, so that the page's text cannot pass for one."""
        return "\n".join(["Controls:", *map(str, self.controls)]) + _TEXT + self.text

    @classmethod
    def parse(cls, shown: str) -> Self:
        controls, _, text = shown.partition(_TEXT)
        found = _CONTROL.findall(controls)
        return cls(
            [Control(int(n), role, json.loads(name), json.loads(v or "null")) for n, role, name, v in found], text
        )

    def named(self, name: str) -> Control | None:
        return next((each for each in self.controls if _plain(each.name) == _plain(name)), None)

    def has(self, words: str) -> bool:
        """As whole words: "Unsaved changes" does not say "saved". Scripts with no spaces match anywhere."""
        return bool(re.search(rf"(?<!\w){re.escape(_plain(words))}(?!\w)", _plain(self.text), re.ASCII))


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
