"""Parses from spaCy pipelines, such as en_core_web_sm and GiNZA, for models trained with them."""

import re
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from typing import Any

from toikake.core.errors import ModelError
from toikake.relations.model.syntax import Parse, Triple, as_parse, parse_by_rule
from toikake.text.normal import plain

Parser = Callable[[str, str], Parse]  # of a text and its language

_ENGLISH = "en_core_web_sm"
_MEANINGFUL = frozenset(["NOUN", "PROPN", "VERB", "ADJ", "NUM"])
_ARGUMENT = re.compile("nsubj(pass)?|[dip]?obj|obl|dative|attr|[ax]comp")


def installed_parsers() -> list[str]:
    return [_ENGLISH] if find_spec("spacy") and find_spec(_ENGLISH) else []


def load_parser(names: Iterable[str]) -> Parser:
    """Parse with the named pipeline of a text's language, and by rule where there is none."""
    pipelines = {pipeline.lang: pipeline for pipeline in map(_pipeline, names)}

    def parse(text: str, lang: str) -> Parse:
        if lang in pipelines:
            return from_dependencies(pipelines[lang](text))
        return parse_by_rule(plain(text), lang)

    return parse


def from_dependencies(tokens: Iterable[Any]) -> Parse:
    words = []
    modifiers: list[Triple] = []
    arguments: list[Triple] = []
    for token in tokens:
        if token.pos_ not in _MEANINGFUL:
            continue
        words.append(token.lemma_.lower())
        head, role = token.head, token.dep_
        if role == "pobj":  # the preposition becomes the role: cut -with-> knife
            head, role = head.head, head.lemma_.lower()
        if role != "ROOT":
            is_argument = _ARGUMENT.fullmatch(token.dep_) and head.pos_ in ("VERB", "AUX", "ADJ")
            (arguments if is_argument else modifiers).append((head.lemma_.lower(), role, words[-1]))
    return as_parse(words, modifiers, arguments)


def _pipeline(name: str) -> Any:
    try:
        import spacy

        pipeline = spacy.load(name, exclude=["ner"])
    except (ImportError, OSError) as error:
        fix = "pip install ja-ginza" if "ginza" in name else f"python -m spacy download {name}"
        raise ModelError(
            f"this model needs the spaCy parser {name}, which is not installed; "
            f"run: pip install spacy && {fix}"
        ) from error
    if "parser" not in pipeline.pipe_names:
        raise ModelError(f"the spaCy pipeline {name} has no parser; use one such as {_ENGLISH}")
    return pipeline
