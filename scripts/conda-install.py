"""Usage: conda-install.py PREFIX PACKAGE

Installs a package of conda-forge, for scripts/with-tools on a machine without micromamba.
"""

import asyncio
import sys

import rattler  # type: ignore[import-not-found]


async def install(prefix: str, package: str) -> None:
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], [package], virtual_packages=machine)
    await rattler.install(records, target_prefix=prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(*sys.argv[1:]))
