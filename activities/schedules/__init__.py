"""Keeping schedules: their firings in Postgres, and their twins in Temporal."""
