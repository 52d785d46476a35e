"""Committing a patch to a new branch of the repository here, without touching its index or its files."""

import os
import subprocess
import tempfile

from perdure.errors import Conflict


def commit_to_branch(patch: bytes, branch: str, message: str) -> None:
    if not patch:
        raise Conflict("no file differs, so there is nothing to commit")
    with tempfile.TemporaryDirectory() as folder:

        def git(*arguments: str, given: bytes = b"") -> str:
            env = os.environ | {"GIT_INDEX_FILE": f"{folder}/index"}
            done = subprocess.run(["git", *arguments], input=given, capture_output=True, env=env)
            if done.returncode:
                raise Conflict(f"git could not make the branch: {done.stderr.decode(errors='replace').strip()}")
            return done.stdout.decode().strip()

        inside = git("rev-parse", "--show-prefix")
        git("read-tree", "HEAD")
        git("apply", "--cached", "--whitespace=nowarn", f"--directory={inside}", given=patch)
        git("branch", "--", branch, git("commit-tree", git("write-tree"), "-p", "HEAD", given=message.encode()))
