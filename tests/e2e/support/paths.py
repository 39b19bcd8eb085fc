"""Where the source tree and the build under test are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / os.environ.get("GUESTIP_BUILD", "build")
