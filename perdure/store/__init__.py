"""Postgres: the only place with SQL."""

from perdure.store.database import Database, Session
from perdure.store.migrate import migrate, probe

__all__ = ["Database", "Session", "migrate", "probe"]
