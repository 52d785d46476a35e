"""The cognitive cycle: whatever the journal says is next."""
