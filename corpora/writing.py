"""Results as bytes."""

import json
import re

from corpora.errors import RecordError
from corpora.records import Fields

_JSON = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False)
_SURROGATE = re.compile("[\ud800-\udfff]")


def json_line(record: Fields) -> bytes:
    try:
        return utf8(_JSON.encode(record) + "\n")
    except ValueError:
        raise RecordError("holds a number too large for JSON; put it in quotes") from None


def utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text).encode()
