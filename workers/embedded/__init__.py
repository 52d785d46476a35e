"""The Postgres and Temporal servers that `perdure up` fetches and runs for a user who has none."""
