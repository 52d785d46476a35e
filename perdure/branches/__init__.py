"""Time travel: snapshots of a job's files, and the forks, rewinds, comparisons and merges that rest on them."""
