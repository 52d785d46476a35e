"""The detached process that performs a job's side effects, each at most once.

It starts on a job's first command, so it is kept quick: the standard library alone, and relative imports.

    worker ── socket ── main (trusted; a network namespace of its own)
                        ├── init (the job's sandbox) ── commands
                        └── init (a check's sandbox) ── the check
                        proxy (the host's network; only if the job is granted it)
"""


class Refused(Exception):
    """The message is for the model, as a `ToolError`."""
