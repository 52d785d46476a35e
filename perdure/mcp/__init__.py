"""The MCP client. The SDK takes over a second to import, so only `connection` and `transports` do, when first used."""
