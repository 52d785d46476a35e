"""After each cycle that changed the files, commit them to refs/checkpoints/JOB. Your branch and index stay as they are.

Copy it to $PERDURE_HOME/extensions/, and run `perdure extension reload`. Then: git log -p refs/checkpoints/JOB
"""

from perdure.extensions import Extension, JobView

# A repeat after a crash finds the same tree, and commits nothing.
SCRIPT = """
git rev-parse --git-dir >/dev/null 2>&1 || exit 0
set -e
export GIT_INDEX_FILE="$(mktemp -d)/index"
git add --all
tree=$(git write-tree)
parent=$(git rev-parse -q --verify "$REF" || git rev-parse -q --verify HEAD || true)
[ -n "$parent" ] && [ "$tree" = "$(git rev-parse "$parent^{tree}")" ] && exit 0
git update-ref "$REF" "$(git commit-tree "$tree" ${parent:+-p "$parent"} -m "After cycle $CYCLE")"
"""

extension = Extension()


@extension.after_cycle
async def checkpoint(job: JobView) -> str | None:
    if not job.tools:
        return None
    # In the sandbox, since the workspace's own files can make git run programs.
    env = {"REF": f"refs/checkpoints/{job.id}", "CYCLE": str(job.cycles)}
    ran = await job.workspace.run_apart(SCRIPT, timeout=25, env=env)
    return None if ran.exit_code == 0 else f"No checkpoint was made: {ran.output}"
