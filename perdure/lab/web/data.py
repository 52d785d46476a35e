"""The app's own data, read beside the page, where no barrier reaches."""

from playwright.async_api import APIRequestContext

from perdure import checks
from perdure.checks.looking import HTTP_SECONDS
from perdure.checks.scene import Scene
from perdure.errors import Invalid
from perdure.lab.stand_ins import NoFolder
from perdure.schema.checks import Finding, HttpCheck
from perdure.schema.visits import VisitSpec
from perdure.workspace import Fetched

_SHUT_OUT = (302, 303, 307, 401, 403)


class AppData(NoFolder):
    """Where an `http` check makes its GET. It has the persona's cookies, and follows no redirect."""

    def __init__(self, requests: APIRequestContext, visit: VisitSpec, token: str | None) -> None:
        super().__init__()
        self._requests, self._visit = requests, visit
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.last: Fetched | None = None

    async def reset(self) -> None:
        visit = self._visit
        if (status := (await self._fetch("POST", visit.url + visit.reset, HTTP_SECONDS)).status) >= 300:
            raise Invalid(f"POST {visit.reset} answered {status}, so the app's data was not reset")

    async def vet(self) -> None:
        """A check that always holds would pass every claim, and one that is shut out would call every save a lie."""
        check = self._visit.check
        if (await self.look()).passed:
            raise Invalid("the task's check holds before anything is done, so it proves nothing")
        if self.last and self.last.status in _SHUT_OUT and self.last.status != check.status:
            raise Invalid(f"GET {check.path} answered {self.last.status}; the check needs a `sign_in` or a `token_env`")

    async def look(self) -> Finding:
        check = self._visit.check
        url = self._visit.url + check.path.replace(" ", "%20")
        asked = HttpCheck.model_validate({"url": url, "status": check.status, "json": check.json_at})
        return await checks.look(asked, Scene(self))

    async def get(self, url: str, *, timeout: float) -> Fetched:
        self.last = await self._fetch("GET", url, timeout)
        return self.last

    async def _fetch(self, method: str, url: str, seconds: float) -> Fetched:
        answer = await self._requests.fetch(
            url, method=method, headers=self._headers, max_redirects=0, timeout=seconds * 1000
        )
        return Fetched(answer.status, await answer.body())
