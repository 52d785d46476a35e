"""The console's pages and the forms on them, a file to a subject."""
