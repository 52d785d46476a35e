"""The convoy: three trucks, four villages, a road that lies and a gauge that lies."""
