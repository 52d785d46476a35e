"""`perdure role`."""

from perdure_cli.common import AsJson, as_json, as_yaml, listing, say, subcommands, with_client

group = subcommands("role", "See the roles that an agent can be given.")


@group.command("list")
def list_roles(json: AsJson = False) -> None:
    """List the shipped roles, and yours in $PERDURE_HOME/roles."""
    listing(
        lambda client: client.roles.list(),
        {
            "ROLE": lambda role: role.name,
            "WHAT": lambda role: f"broken: see `perdure role show {role.name}`" if role.fault else role.description,
        },
        json=json,
        empty="No roles.",
    )


@group.command()
def show(name: str, json: AsJson = False) -> None:
    """Show a role's persona, starting knowledge, tools and dials."""
    role = with_client(lambda client: client.roles.get(name))
    if json:
        print(as_json(role))
        return
    knowledge = "\n".join(f"- ({memory.kind}) {memory.text}" for memory in role.knowledge)
    parts = [f"Role {role.name}, in {role.folder}", role.persona, knowledge, role.dials and as_yaml(role.dials)]
    say("\n\n".join(part for part in parts if part))
