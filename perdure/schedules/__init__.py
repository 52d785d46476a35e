"""Scheduled goals: when they are due, and what each time comes to."""
