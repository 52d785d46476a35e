"""Writes schema.md from a database that the migrations have made. `make docs` runs it, and a test holds it true."""

import asyncio
import tempfile
from pathlib import Path

from perdure.settings import Settings
from perdure.store import Database, migrate
from workers.embedded.postgres import Postgres

PAGE = Path(__file__).with_name("schema.md")

TABLES = """
    SELECT relname, ARRAY(
        SELECT concat_ws(' ', rpad(attname, max(length(attname)) OVER ()), format_type(atttypid, atttypmod),
            CASE WHEN attnotnull THEN 'NOT NULL' END, CASE WHEN attidentity <> '' THEN 'IDENTITY' END,
            'DEFAULT ' || regexp_replace(pg_get_expr(adbin, adrelid), '::[a-z ]+', '', 'g'))
        FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
        WHERE attrelid = class.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum
    ) || ARRAY(
        SELECT pg_get_constraintdef(oid, true) FROM pg_constraint
        WHERE conrelid = class.oid AND contype <> 'n' ORDER BY position(contype::text IN 'pufc'), conname
    ) || ARRAY(
        SELECT 'INDEX ' || regexp_replace(pg_get_indexdef(indexrelid, 0, true), '^.*? USING btree |::text', '', 'g')
        FROM pg_index WHERE indrelid = class.oid AND indexrelid NOT IN (SELECT conindid FROM pg_constraint)
        ORDER BY indexrelid
    ) || ARRAY(
        SELECT 'TRIGGER ' || tgname FROM pg_trigger WHERE tgrelid = class.oid AND NOT tgisinternal ORDER BY tgname
    )
    FROM pg_class class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace ORDER BY oid
"""


async def page(url):
    await migrate(url)
    async with Database.opened(url) as database:
        tables = ["\n    ".join([name, *lines]) for name, lines in await database.fetch(TABLES)]
    listing = "\n\n".join(tables)
    return f"""# The schema

Every table as it is now. `make docs` writes this page from the [migrations](../perdure/store/migrations), which also
hold the reasons, the functions and the triggers. Tables change between releases, so a program should read the
[views](queries.md) instead. The tables of memories' vectors are added on first use, where Postgres has pgvector.

```text
{listing}
```
"""


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        postgres = Postgres(Settings(home=Path(home)))
        postgres.start()
        try:
            PAGE.write_text(asyncio.run(page(postgres.url())))
        finally:
            postgres.stop()
