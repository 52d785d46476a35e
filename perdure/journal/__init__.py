"""A job's history as typed entries, and its state as their fold."""
