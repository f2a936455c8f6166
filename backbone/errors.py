"""What can go wrong with a model, as one line that names the fix."""

from importlib.util import find_spec


class ModelError(Exception):
    """A model cannot be fetched, loaded or trained."""


def require_torch(purpose: str) -> None:
    """Refuse early, naming the pip command, where the `train` extra is missing."""
    if not all(find_spec(name) for name in ("torch", "transformers", "peft")):
        raise ModelError(
            f"{purpose} needs PyTorch; in toikake's source folder, run: pip install '.[train]'"
        )
