"""What can go wrong, as one line that names the fix."""

from importlib.util import find_spec

# The extra that brings each module which a plain install lacks. `train` includes `fit`.
EXTRAS = {
    **dict.fromkeys(["scipy", "sklearn", "sklearn_crfsuite"], "fit"),
    **dict.fromkeys(["peft", "torch", "transformers"], "train"),
    **dict.fromkeys(["fastapi", "starlette", "uvicorn"], "serve"),
    "ray": "ray",
}


class InputError(Exception):
    """A whole file or call cannot be used. The message names the file."""


class CallError(InputError):
    """The call itself is wrong: it names a missing file, or options that cannot be met."""


class RecordError(ValueError):
    """One record cannot be used; those around it can. Whoever knows its position adds that."""


class ModelError(Exception):
    """A model cannot be fetched, loaded or trained."""


def install_advice(module: str) -> str:
    wider = " (or '.[train]', which trains transformers too)" if EXTRAS[module] == "fit" else ""
    return f"in toikake's source folder, run: pip install '.[{EXTRAS[module]}]'{wider}"


def require_torch(purpose: str) -> None:
    """Refuse early, naming the pip command, where the `train` extra is missing."""
    if not all(find_spec(name) for name in ("torch", "transformers", "peft")):
        raise ModelError(f"{purpose} needs PyTorch; {install_advice('torch')}")
