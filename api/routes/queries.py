"""Ad hoc questions, in SQL."""

from fastapi import APIRouter

from api.service import Admin
from perdure.errors import Invalid
from perdure.schema.queries import Answer, Query
from perdure.store import queries

router = APIRouter(prefix="/v1", tags=["queries"])


@router.post("/query")
async def run_query(caller: Admin, query: Query) -> Answer:
    """One SELECT over the views v_jobs, v_journal, v_verdicts, v_memories, v_lineage and v_agents."""
    service, login = caller.service, caller.service.settings.query_database_url
    await service.vault.refresh(caller.database)
    await caller.audit(caller.database, "query", "service", sql=service.vault.mask(query.sql))
    answer = await queries.answer(caller.database.url, login.get_secret_value() if login else None, query)
    try:
        return service.vault.mask.scrub(answer)[0]
    except (ValueError, RecursionError):
        raise Invalid("its rows are nested too deeply; cast them to text", "sql") from None
