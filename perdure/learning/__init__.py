"""What an agent keeps from job to job besides memories and tools: skills and heuristics; and carrying it all away."""
