"""Downloads programs. Imported only when one is missing, as these libraries are slow to load."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

import rattler
from rattler.exceptions import GatewayError, InstallerError, SolverError

from perdure.errors import NotFound, Unavailable

_ADVICE = "Check the network and the disk, or set PERDURE_PROGRAMS to a folder that holds the programs."


def packages(prefix: Path, specs: Sequence[str]) -> None:
    """Install from the conda-forge channel. Raises `NotFound` if it has no build for this machine."""

    async def install() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(show_progress=True),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, show_progress=True, execute_link_scripts=False)

    try:
        asyncio.run(install())
    except SolverError as error:
        raise NotFound(f"conda-forge has no {', '.join(specs)} for this machine: {error}") from None
    except (GatewayError, InstallerError) as error:
        raise Unavailable(f"Could not fetch {', '.join(specs)}: {error}\n{_ADVICE}") from None


def temporal_release(prefix: Path, version: str) -> None:
    """Install Temporal's own build. The SDK downloads one only as part of starting it."""
    from temporalio.testing import WorkflowEnvironment

    async def start_once() -> None:
        server = await WorkflowEnvironment.start_local(
            download_dest_dir=str(prefix), dev_server_download_version=f"v{version}"
        )
        await server.shutdown()

    try:
        asyncio.run(start_once())
    except RuntimeError as error:
        raise Unavailable(f"Could not fetch Temporal {version}: {error}\n{_ADVICE}") from None
    (program,) = prefix.iterdir()
    (prefix / "bin").mkdir()
    program.rename(prefix / "bin/temporal")
