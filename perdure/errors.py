"""Every error that Perdure raises on purpose.

PerdureError
├── Invalid         the request is wrong; `field` says where
├── Unauthorized    no token, or an unknown one
├── Forbidden       the token's scope is too narrow
├── NotFound
├── Conflict        the request is sound, but not in the present state
├── Throttled       too many requests; trying again later is safe
├── Unfinished      a job that was to give a typed result stopped without one; `job` says why
├── Unavailable     Postgres, Temporal or the service is away; trying again is safe
├── Fenced          a newer attempt owns the job
└── ToolError       a tool could not do what was asked; the model reads the message
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from perdure.schema.jobs import Job


class PerdureError(Exception):
    """The message names the cause and, where there is one, the fix."""

    status = 500


class Invalid(PerdureError):
    status = 422

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(f"{field}: {message}" if field else message)
        self.cause = message
        self.field = field


class Unauthorized(PerdureError):
    status = 401


class Forbidden(PerdureError):
    status = 403


class NotFound(PerdureError):
    status = 404


class Conflict(PerdureError):
    status = 409


class Throttled(PerdureError):
    status = 429


class Unfinished(PerdureError):
    def __init__(self, job: "Job") -> None:
        super().__init__(f"job {job.id} is {job.status}: {job.detail or job.outcome}")
        self.job = job


class Unavailable(PerdureError):
    status = 503


class Fenced(PerdureError):
    pass


class ToolError(PerdureError):
    pass
