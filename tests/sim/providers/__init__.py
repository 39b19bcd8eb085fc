"""Small Terraform providers, which main.go describes.

go.mod has the versions that bpg/proxmox has, so that both are built from the same cached packages.
"""

import fcntl
import hashlib
import os
import subprocess
from pathlib import Path

SOURCES = Path(__file__).parent


def program() -> Path:
    """Returns the providers' one program, building it into the cache if its sources are new."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    cache = Path(os.environ.get("GUESTIP_CACHE") or home / "guestip")
    cache.mkdir(parents=True, exist_ok=True)
    sources = [SOURCES / "go.mod", *sorted(SOURCES.glob("*.go"))]
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    path = cache / f"small-providers-{digest[:12]}"

    with open(cache / "small-providers.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            partial = path.with_suffix(".part")
            flags = ["-trimpath", "-buildvcs=false", "-gcflags=all=-dwarf=false", "-ldflags=-w"]
            build = ["go", "build", *flags, "-o", str(partial), "."]
            subprocess.run(build, cwd=SOURCES, env=os.environ | {"CGO_ENABLED": "0"}, check=True)
            partial.rename(path)
    return path
