"""Snapshots of a workspace, in a git repository of Perdure's own.

Git never writes a workspace and reads only its .gitignore files, so nothing that a job puts there can make it run code,
convert a file or follow a link. Like the rest of the runner, this needs only the standard library.
"""
