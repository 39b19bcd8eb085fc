"""SSH keys, and the lines that let ssh reach VMs by name."""

import subprocess
from pathlib import Path

from support.paths import BUILD, ROOT


def make_key(path: Path, kind: str = "ed25519") -> str:
    """Writes a key pair, and returns the public half as "TYPE BASE64"."""
    subprocess.run(["ssh-keygen", "-q", "-t", kind, "-N", "", "-C", "", "-f", path], check=True)
    return path.with_name(f"{path.name}.pub").read_text().strip()


def write_ssh_config(folder, user):
    """Writes the manual's ssh_config for a client that never prompts, and uses folder/key."""
    lines = (ROOT / "examples/recipes/ssh_config").read_text()
    # An emulated guest on a busy machine can need more than one look's usual 10 s.
    lines = lines.replace("/usr/bin/guestip get", f"{BUILD}/guestip get -t 2m")
    path = folder / "ssh_config"
    path.write_text(
        f"BatchMode yes\nUser {user}\nIdentityFile {folder}/key\nIdentitiesOnly yes\n"
        f"KexAlgorithms curve25519-sha256\nUserKnownHostsFile {folder}/known_hosts\n{lines}"
    )
    return path
