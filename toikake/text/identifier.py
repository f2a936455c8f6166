"""py3langid's identifier, for a text whose language its script and words leave in doubt."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from py3langid import __version__
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from toikake.core.atomic import atomic_path
from toikake.core.cache import cache_path
from toikake.core.models import loaded_once

_TABLES = ("nb_ptc", "nb_pc", "nb_classes", "tk_nextmove", "tk_output", "tk_row")


def language_chances(text: str) -> dict[str, float]:
    """By ISO 639 code, the likeliest first."""
    return dict(_identifier().rank(text))


@loaded_once
def _identifier() -> Any:
    """Unpacking its model takes half a second and 120 MB, so the tables are kept, and mapped."""
    paths = [cache_path(f"languages-{name}", [__version__.encode()], ".npy") for name in _TABLES]
    with suppress(OSError):
        weights, priors, codes, moves, outputs, rows = (np.load(p, mmap_mode="r") for p in paths)
        tables = np.asarray(weights), np.asarray(priors), codes.tolist(), moves.data, outputs.data
        return LanguageIdentifier(*tables, norm_probs=True, tk_row=rows.data)
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    with suppress(OSError):  # `--fast` needs no cache
        for name, path in zip(_TABLES, paths, strict=True):
            _save(getattr(identifier, name), path)
    return identifier


def _save(table: Any, path: Path) -> None:
    with atomic_path(path) as scratch:
        np.save(scratch, np.asarray(table))
