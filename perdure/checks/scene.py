"""What a check may know of its job."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from perdure.schema.checks import Check, Finding
from perdure.text import clean, head_and_tail

if TYPE_CHECKING:
    from perdure.surroundings import Surroundings
    from perdure.workspace import Workspace

OUTPUT_LIMIT = 12_000
"""Characters of a finding's output."""


@dataclass(frozen=True)
class Scene:
    workspace: "Workspace"
    checks: Sequence[Check] = ()
    """All the operator's checks, those of items too."""
    protect: Sequence[str] = ()
    editable: Sequence[str] = ()
    approved: Collection[str] = ()
    """The digests of the changes that a person approved."""
    result: str = ""
    """The model's final words."""
    secrets: Mapping[str, str] = field(default_factory=dict)
    mask: Callable[[str], str] = str
    at_first: Callable[[str], bytes] = lambda _: b""
    """A file as it was before the job changed anything; empty if that is not known."""
    surroundings: "Surroundings | None" = None

    def shown(self, text: str, limit: int = OUTPUT_LIMIT) -> str:
        """Masked before it is cut, since a cut could split a secret."""
        return head_and_tail(self.mask(clean(text)), limit)

    def finding(self, passed: bool, output: str) -> Finding:
        return Finding(passed=passed, output=self.shown(output))
