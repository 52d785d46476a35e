"""`perdure doctor`: says what is broken, and how to mend it."""

from typing import Annotated

import typer


def doctor(json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Check this installation, and name the fix for whatever is broken."""
    from dataclasses import asdict
    from json import dumps

    from perdure_cli.service.checkup import examine

    findings = []
    for name, finding in examine():
        findings.append({"name": name} | asdict(finding))
        if not json:
            print(f"{finding.state:<8}{name:<12}{finding.detail}", flush=True)
            if finding.fix:
                print(f"{'':<20}{finding.fix}")
    healthy = all(finding["state"] != "broken" for finding in findings)
    if json:
        print(dumps({"ok": healthy, "checks": findings}, indent=2))
    if not healthy:
        raise typer.Exit(1)
