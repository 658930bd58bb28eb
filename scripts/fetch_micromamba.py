"""Install micromamba from conda-forge into the folder given, using py-rattler."""

import asyncio
import os
import sys

from rattler import VirtualPackage, install, solve


async def main(prefix: str) -> None:
    records = await solve(["conda-forge"], ["micromamba>=2"], virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=False)


asyncio.run(main(sys.argv[1]))
os._exit(0)  # py-rattler's worker threads can crash the interpreter as it shuts down.
