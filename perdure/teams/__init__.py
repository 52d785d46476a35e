"""Jobs that work together: children, mail between agents, and teams with their strategies and ledger."""
