"""Find the questions inside community-QA posts, in Japanese and English."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from backbone.errors import ModelError as ModelError
    from corpora.errors import InputError as InputError
    from corpora.errors import RecordError as RecordError
    from corpora.post import Post as Post
    from corpora.records import Reject as Reject
    from corpora.segments import Segment as Segment
    from corpora.segments import SegmentedPost as SegmentedPost
    from relations.duplicates import Duplicates as Duplicates
    from relations.index import Index as Index
    from relations.verdict import Relation as Relation
    from segmenter.classifier import Classification as Classification
    from segmenter.structures import ANSWER_STRUCTURES as ANSWER_STRUCTURES
    from toikake.answering import Answer as Answer
    from toikake.answering import Answered as Answered
    from toikake.answering import answer as answer
    from toikake.reading import read as read
    from toikake.relating import duplicates as duplicates
    from toikake.relating import relate as relate
    from toikake.segmenting import classify as classify
    from toikake.segmenting import segment as segment
    from toikake.segmenting import segment_many as segment_many

# Each name is imported on first use, so that `import toikake` costs nothing.
_NAMES = {
    "backbone.errors": ["ModelError"],
    "corpora.errors": ["InputError", "RecordError"],
    "corpora.post": ["Post"],
    "corpora.records": ["Reject"],
    "corpora.segments": ["Segment", "SegmentedPost"],
    "relations.duplicates": ["Duplicates"],
    "relations.index": ["Index"],
    "relations.verdict": ["Relation"],
    "segmenter.classifier": ["Classification"],
    "segmenter.structures": ["ANSWER_STRUCTURES"],
    "toikake.answering": ["Answer", "Answered", "answer"],
    "toikake.reading": ["read"],
    "toikake.relating": ["duplicates", "relate"],
    "toikake.segmenting": ["classify", "segment", "segment_many"],
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}

if not TYPE_CHECKING:  # or a type checker would accept any name
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'toikake' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return __all__
