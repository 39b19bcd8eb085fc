"""A certificate authority for simulated servers, by way of the openssl command."""

import hashlib
import ssl
import subprocess
from dataclasses import dataclass
from pathlib import Path

LOOPBACK = ("DNS:localhost", "IP:127.0.0.1")


@dataclass(frozen=True)
class Certificate:
    path: Path
    key: Path

    @property
    def fingerprint(self):
        """The certificate's SHA-256 fingerprint, in capitals with colons."""
        der = ssl.PEM_cert_to_DER_cert(self.path.read_text())
        return hashlib.sha256(der).digest().hex(":").upper()


class Authority:
    def __init__(self, folder):
        self._folder = Path(folder)
        self._count = 0
        self.certificate = self._make(
            "/CN=Test authority", "basicConstraints=critical,CA:TRUE", "keyUsage=keyCertSign"
        )

    def issue(self, names=LOOPBACK):
        return self._make(
            "/CN=Test server",
            f"subjectAltName={','.join(names)}",
            "basicConstraints=CA:FALSE",
            signer=("-CA", self.certificate.path, "-CAkey", self.certificate.key),
        )

    def _make(self, subject, *extensions, signer=()):
        self._count += 1
        made = Certificate(self._folder / f"{self._count}.pem", self._folder / f"{self._count}.key")
        command = ["openssl", "req", "-x509", "-config", "/dev/null", "-nodes", "-days", "30"]
        command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-subj", subject]
        command += ["-keyout", made.key, "-out", made.path, *signer]
        for extension in extensions:
            command += ["-addext", extension]
        subprocess.run(command, check=True, capture_output=True)
        return made
