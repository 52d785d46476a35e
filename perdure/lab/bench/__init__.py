"""The bench: batteries of runs, what they show, and whether that has got worse."""
