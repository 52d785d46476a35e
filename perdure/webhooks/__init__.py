"""Webhooks, in and out: who may call one, and what goes in one."""
