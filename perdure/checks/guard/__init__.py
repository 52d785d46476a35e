"""Keep what judges a job as it was: `baseline` records it, and `differences` says what has become of it."""
