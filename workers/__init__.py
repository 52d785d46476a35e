"""The worker process, and the embedded Postgres and Temporal."""
