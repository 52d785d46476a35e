"""What an agent remembers: how it is kept, found, and condensed."""
