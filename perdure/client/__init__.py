"""The typed, asynchronous client of the HTTP API."""

from perdure.client.client import Client

__all__ = ["Client"]
