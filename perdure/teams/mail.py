"""Mail outlasts a job that never heard it."""

from perdure.journal.messages import Tidings
from perdure.run import Run
from perdure.store import letters


async def return_unheard(run: Run) -> None:
    if unheard := [news.letter for news in run.facts.news if isinstance(news, Tidings) and news.letter]:
        await letters.take_back(run.lease.database, run.lease.job, unheard[0])
