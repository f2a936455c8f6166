"""Find the questions inside community-QA posts, in Japanese and English."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from toikake.api.answering import Answer as Answer
    from toikake.api.answering import Answered as Answered
    from toikake.api.answering import answer as answer
    from toikake.api.faq import FaqEntry as FaqEntry
    from toikake.api.faq import faq as faq
    from toikake.api.pairs import QuestionAnswer as QuestionAnswer
    from toikake.api.pairs import export_pairs as export_pairs
    from toikake.api.reading import read as read
    from toikake.api.relating import duplicates as duplicates
    from toikake.api.relating import relate as relate
    from toikake.api.segmenting import classify as classify
    from toikake.api.segmenting import segment as segment
    from toikake.api.segmenting import segment_many as segment_many
    from toikake.core.errors import InputError as InputError
    from toikake.core.errors import ModelError as ModelError
    from toikake.core.errors import RecordError as RecordError
    from toikake.core.post import Post as Post
    from toikake.core.records import Reject as Reject
    from toikake.core.segments import ANSWER_STRUCTURES as ANSWER_STRUCTURES
    from toikake.core.segments import Segment as Segment
    from toikake.core.segments import SegmentedPost as SegmentedPost
    from toikake.relations.model.verdict import Relation as Relation
    from toikake.relations.search.duplicates import Duplicates as Duplicates
    from toikake.relations.search.index import Index as Index
    from toikake.relations.search.matches import Match as Match
    from toikake.relations.search.matches import Matches as Matches
    from toikake.segmenter.model.classifier import Classification as Classification
    from toikake.server.running import serve as serve

# ONNX Runtime reports to its makers unless this is set before its import. Every module and worker
# of ours passes here first.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Each name is imported on first use, so that `import toikake` costs nothing.
_NAMES = {
    "toikake.core.errors": ["InputError", "ModelError", "RecordError"],
    "toikake.core.post": ["Post"],
    "toikake.core.records": ["Reject"],
    "toikake.core.segments": ["ANSWER_STRUCTURES", "Segment", "SegmentedPost"],
    "toikake.relations.search.duplicates": ["Duplicates"],
    "toikake.relations.search.index": ["Index"],
    "toikake.relations.search.matches": ["Match", "Matches"],
    "toikake.relations.model.verdict": ["Relation"],
    "toikake.segmenter.model.classifier": ["Classification"],
    "toikake.api.answering": ["Answer", "Answered", "answer"],
    "toikake.api.faq": ["FaqEntry", "faq"],
    "toikake.api.pairs": ["QuestionAnswer", "export_pairs"],
    "toikake.api.reading": ["read"],
    "toikake.api.relating": ["duplicates", "relate"],
    "toikake.api.segmenting": ["classify", "segment", "segment_many"],
    "toikake.server.running": ["serve"],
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
