"""A job's folder, and the sandbox its commands run in."""
