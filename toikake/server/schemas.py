"""The endpoints' records, for OpenAPI. The checking is done by the code that the commands use."""

from collections.abc import Mapping
from typing import Any

from toikake.corpora.shapes import POST_COLUMNS, SEGMENT_COLUMNS, SEGMENTED_POST_COLUMNS, Column
from toikake.relations.labels import RELATIONS

_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}

_VERDICT: dict[str, Column] = {"relevance": float, "relation": str, "score": float}
_MATCH: dict[str, Column] = {
    **dict.fromkeys(["id", "source", "title", "text", "asked", "reply"], str),
    "segment": int,
    **_VERDICT,
}
_THREADS: dict[str, Column] = {"found": bool, "matches": [_MATCH | {"url": str}]}
_ANSWER: dict[str, Column] = {
    **dict.fromkeys(["reply", "start", "end"], int),
    "text": str,
    "score": float,
    "source": {**dict.fromkeys(["id", "source", "question", "context"], str), **_VERDICT},
}
_QUERY: dict[str, Column] = {"title": str, "body": str, "limit": int}
_PAIR: dict[str, Column] = {"reference": str, "input": str}

# What each endpoint takes, and what it adds.
RECORDS: dict[str, tuple[dict[str, Column], dict[str, Column]]] = {
    "search": ({"question": str, **_QUERY}, {"found": bool, "matches": [_MATCH]}),
    "ask": (
        _QUERY,
        {**SEGMENTED_POST_COLUMNS, "segments": [SEGMENT_COLUMNS | _THREADS], **_THREADS},
    ),
    "answer": (
        {"question": str, "context": str, **POST_COLUMNS},
        SEGMENTED_POST_COLUMNS
        | {"answer": _ANSWER, "segments": [SEGMENT_COLUMNS | {"answer": _ANSWER}]},
    ),
    "segment": (POST_COLUMNS, SEGMENTED_POST_COLUMNS),
    "relate": (
        _PAIR,
        {
            "relation": str,
            "scores": dict.fromkeys(RELATIONS, float),
            **dict.fromkeys(["entailment", "usefulness"], float),
            "shortened": bool,
        },
    ),
}
_REFUSALS = {
    "401": "The token is missing or wrong",
    "413": "The body is past the limit",
    "422": "The record cannot be used",
    "503": "The queue is full, or the index cannot be read now",
}


def operation(name: str, needs_token: bool) -> dict[str, Any]:
    taken, added = RECORDS[name]
    refusals = {
        status: {"description": cause, **_content({"detail": str})}
        for status, cause in _REFUSALS.items()
    }
    return {
        "requestBody": {"required": True, **_content(taken)},
        "responses": {"200": _content(taken | added), **refusals},
        "security": [{"token": []}] if needs_token else [],
    }


def _content(columns: Column) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": _schema(columns) | {"type": "object"}}}}


def _schema(column: Column, name: str = "") -> dict[str, Any]:
    if isinstance(column, list):
        return {"type": "array", "items": _schema(column[0])}
    if isinstance(column, Mapping):
        properties = {key: _schema(inner, key) for key, inner in column.items()}
        return {"type": ["object", "null"], "properties": properties}
    return {"type": [_TYPES[column], *["integer"] * (name == "id"), "null"]}
