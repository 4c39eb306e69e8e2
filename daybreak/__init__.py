"""The `daybreak` command, its setup and its server. Importing it makes `agents`, `tools` and `memory` importable."""

import sys
from pathlib import Path

_private = Path(__file__).parent / "_private"
if _private.is_dir():
    sys.path.insert(0, str(_private))
