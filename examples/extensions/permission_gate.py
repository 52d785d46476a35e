"""A gate: nothing is pushed, no dotenv file is touched, and no command runs for more than five minutes at a time.

Copy it to $PERDURE_HOME/extensions/, and run `perdure extension reload`.
"""

import re
from pathlib import PurePosixPath

from perdure.extensions import Block, Extension, JobView, Rewrite, ToolCall

LONGEST = 300

extension = Extension()


@extension.before_call
def permit(job: JobView, call: ToolCall) -> Block | Rewrite | None:
    if PurePosixPath(str(call.arguments.get("path", ""))).name.startswith(".env"):
        return Block("dotenv files are the operator's.")
    if call.name == "bash":
        if re.search(r"\bgit\b.*\bpush\b", call.arguments["command"]):
            return Block("a person pushes. Commit, and say so in your result.")
        if float(call.arguments.get("timeout") or 0) > LONGEST:
            return Rewrite({**call.arguments, "timeout": LONGEST})
    return None
