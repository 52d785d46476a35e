"""`perdure query`."""

from typing import Annotated

import typer

from perdure.text import shorten
from perdure_cli.common import AsJson, as_json, read_input, remark, table, with_client

WIDEST = 120


def query(
    sql: Annotated[str, typer.Argument(help="One SELECT, or - to read it from standard input.")],
    limit: Annotated[int, typer.Option(help="The most rows.")] = 1000,
    seconds: Annotated[float, typer.Option(help="How long it may run; at most 60.")] = 10,
    json: AsJson = False,
) -> None:
    """Ask in SQL, of v_jobs, v_journal, v_verdicts, v_memories, v_lineage and v_agents."""
    from json import dumps

    text = read_input() if sql == "-" else sql
    answer = with_client(lambda client: client.query(text, limit=limit, seconds=seconds))
    if json:
        print(as_json(answer))
    else:
        cells = [
            [cell if isinstance(cell, str) else "" if cell is None else dumps(cell, ensure_ascii=False) for cell in row]
            for row in answer.rows
        ]
        table([answer.columns, *([shorten(cell, WIDEST) for cell in row] for row in cells)])
    if answer.truncated:
        remark(f"These are only the first {len(answer.rows):,} rows. Raise --limit, or ask for less.")
