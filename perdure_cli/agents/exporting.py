"""Writing an exported agent's files, and committing them. Nothing that git does not hold is overwritten."""

import shutil
import subprocess
from pathlib import Path

from perdure.documents import read_document
from perdure.errors import Conflict
from perdure.learning.folders import MANIFEST, PARTS, refuse_links


def write_and_commit(folder: Path, files: dict[str, str], message: str) -> str | None:
    """Returns the commit, or None if nothing has changed since the last."""

    def git(*arguments: str, check: bool = True) -> str:
        done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, text=True, errors="replace")
        if done.returncode and check:
            raise Conflict(f"git failed in {folder}: {(done.stderr or done.stdout).strip()}")
        return "" if done.returncode else done.stdout.strip()

    try:
        folder.mkdir(parents=True, exist_ok=True)
        refuse_links(folder)
        present = [name for name in PARTS if (folder / name).exists()]
        is_export = bool(git("ls-files", MANIFEST, check=False)) and _is_ours(folder / MANIFEST)
        if not is_export and any(path.name != ".git" for path in folder.iterdir()):
            raise Conflict(f"{folder} is neither empty nor a committed export; choose another folder")
        if is_export and (edits := git("status", "--porcelain", "--ignored", "--untracked-files=all", "--", *PARTS)):
            raise Conflict(f"{folder} has changes that are not committed; commit or remove them first:\n{edits}")
        if not is_export:
            git("init", "--quiet")
        for path in (folder / name for name in present):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text.encode())
    except OSError as error:
        raise Conflict(f"{error.filename}: {error.strerror}") from None

    paths = [name for name in PARTS if name in present or (folder / name).exists()]
    git("add", "--all", "--force", "--", *paths)
    if not git("status", "--porcelain", "--", *paths):
        return None
    nobody = ["-c", "user.name=Perdure", "-c", "user.email=perdure@localhost"]
    git(*([] if git("var", "GIT_AUTHOR_IDENT", check=False) else nobody), "commit", "--message", message, "--", *paths)
    return git("rev-parse", "--short", "HEAD")


def _is_ours(manifest: Path) -> bool:
    """A project may have an agent.json of its own, and a tools/ that is not ours to replace."""
    return {"format", "name", "agent"} <= read_document(manifest).keys()
