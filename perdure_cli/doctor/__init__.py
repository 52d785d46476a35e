"""`perdure doctor`: says what is broken, and how to mend it."""

import typer

from perdure_cli.common import AsJson, as_json


def doctor(json: AsJson = False) -> None:
    """Check this installation, and name the fix for whatever is broken."""
    from perdure_cli.doctor.checks import examine

    findings = []
    for name, finding in examine():
        findings.append({"name": name} | vars(finding))
        if not json:
            print(f"{finding.state:<8}{name:<12}{finding.detail}", flush=True)
            if finding.fix:
                print(f"{'':<20}{finding.fix}")
    healthy = all(finding["state"] != "broken" for finding in findings)
    if json:
        print(as_json({"ok": healthy, "checks": findings}))
    if not healthy:
        raise typer.Exit(1)
