"""The folder of what is derived from a model on first use. It is safe to delete."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_cache_path


def cache_path(kind: str, content: Sequence[bytes], suffix: str) -> Path:
    """Named by all that the file is derived from, so that it is never stale."""
    folder = Path(os.environ.get("TOIKAKE_CACHE") or user_cache_path("toikake"))
    return folder / f"{kind}-{hashlib.sha256(b''.join(content)).hexdigest()[:24]}{suffix}"
