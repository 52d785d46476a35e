"""Critics' flags. One that was shown, and not dismissed by the end of its job, counts as upheld."""

from perdure.errors import NotFound
from perdure.schema.base import Page
from perdure.schema.critic import WINDOW, Flag, Voice, Withheld
from perdure.store.database import Session
from perdure.store.paging import page


async def post(
    session: Session, job: str, decision: int, words: tuple[str, str, str], withheld: Withheld | None, refuted: bool
) -> None:
    """`words` are the claim, the quotation and the reason."""
    await session.execute(
        """
        INSERT INTO flags (job, decision, agent, claim, quote, reason, withheld, upheld, ruled_by)
        SELECT id, $2, agent, $3, $4, $5, $6, nullif($7, false), CASE WHEN $7 THEN 'checks' END FROM jobs WHERE id = $1
        ON CONFLICT (job, decision) DO UPDATE SET quote = $4, reason = $5, withheld = $6
        """,
        *(job, decision, *words, withheld, refuted),
    )


async def voice(session: Session, agent: str) -> Voice:
    row = await session.fetchrow(
        """
        SELECT count(*) AS scored, count(*) FILTER (WHERE upheld IS NOT false) AS upheld,
            (SELECT by FROM silenced_critics WHERE agent = $1) AS silenced_by
        FROM (
            SELECT upheld FROM flags JOIN jobs ON jobs.id = job
            WHERE flags.agent = $1 AND withheld IS DISTINCT FROM 'no_citation'
                AND (upheld IS NOT NULL OR (withheld IS NULL AND ended_at IS NOT NULL))
            ORDER BY flags.id DESC LIMIT $2
        ) latest
        """,
        *(agent, WINDOW),
    )
    return Voice(**row) if row else Voice()


async def silence(session: Session, agent: str, by: str | None) -> None:
    """None gives the voice back."""
    await session.execute("DELETE FROM silenced_critics WHERE agent = $1", agent)
    if by:
        await session.execute("INSERT INTO silenced_critics VALUES ($1, $2) ON CONFLICT DO NOTHING", agent, by)


async def rule(session: Session, flag: int, upheld: bool, by: str) -> Flag:
    row = await session.fetchrow(
        "UPDATE flags SET upheld = $2, ruled_by = $3 WHERE id = $1 RETURNING *", flag, upheld, by
    )
    if row is None:
        raise NotFound(f"there is no flag {flag}")
    return Flag(**row)


async def search(session: Session, agent: str | None, job: str | None, limit: int, cursor: int | None) -> Page[Flag]:
    """Oldest first."""
    query = """
        SELECT * FROM flags WHERE id > $1 AND ($3::text IS NULL OR agent = $3) AND ($4::text IS NULL OR job = $4)
        ORDER BY id LIMIT $2
    """
    return page(await session.fetch(query, cursor or 0, limit + 1, agent, job), limit, "id", lambda row: Flag(**row))
