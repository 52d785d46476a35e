"""The words of a decision, as the model writes them. They are shown to viewers, and stored nowhere."""

from typing import Literal

from perdure.schema.base import Record

Part = Literal["text", "thinking"]


class Delta(Record):
    """One piece of a draft. A draft is over when any entry arrives, or a piece whose `index` is 0."""

    kind: Literal["delta"] = "delta"
    job: str
    cycle: int
    after: int
    """The last entry that was committed when the model was called."""
    attempt: int
    """Grows when the model is called again for the same decision. What earlier attempts said is void."""
    index: int
    part: Part
    text: str

    @property
    def call(self) -> tuple[int, int]:
        """Tells model calls apart, and orders them."""
        return self.after, self.attempt
