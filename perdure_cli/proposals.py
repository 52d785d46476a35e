"""`perdure proposal`."""

from perdure_cli.common import AsJson, as_json, listing, say, subcommands, with_client
from perdure_cli.job_options import Checks

group = subcommands("proposal", "Decide on the follow-up goals that agents propose.")


@group.command("list")
def list_proposals(json: AsJson = False) -> None:
    """List those that wait for a person."""
    listing(
        lambda client: client.proposals.list(),
        {
            "PROPOSAL": lambda proposal: proposal.id,
            "FROM JOB": lambda proposal: proposal.source,
            "GOAL": lambda proposal: proposal.spec.goal,
            "REASON": lambda proposal: proposal.reason,
        },
        json=json,
        empty="No proposal waits for a person.",
    )


@group.command()
def accept(proposal: int, check: Checks = None, json: AsJson = False) -> None:
    """Make it a job, with the permissions and budget of the job that proposed it."""
    accepted = with_client(lambda client: client.proposals.accept(proposal, check or []), starts_work=True)
    say(as_json(accepted) if json else f"It is now job {accepted.job}: {accepted.spec.goal}")


@group.command()
def decline(proposal: int, json: AsJson = False) -> None:
    """Drop it."""
    declined = with_client(lambda client: client.proposals.decline(proposal))
    say(as_json(declined) if json else f"Proposal {proposal} is declined.")
