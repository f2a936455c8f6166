"""What each endpoint does: a record in and a record out, with no HTTP."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from toikake.api.answering import Answerer
from toikake.core.errors import CallError, RecordError
from toikake.core.merging import add_results
from toikake.core.models import Device, find_model
from toikake.core.post import Post, as_post, text_field
from toikake.core.records import Fields
from toikake.core.segments import SegmentedPost
from toikake.relations.defaults import MATCHES
from toikake.relations.labels import TASK
from toikake.relations.model.classifier import load_relation_model
from toikake.relations.search.index import Index, asked_in
from toikake.relations.search.matches import Matches
from toikake.relations.search.store import FORMAT_VERSION, STORE_FILE, Store
from toikake.segmenter.model.pipeline import shared_segmenter
from toikake.server.limits import INDEX_SECONDS, MAX_MATCHES, MAX_QUESTIONS

_THREADS = 1  # requests run side by side instead
_SHORT_POST = 500  # characters, which hold too few questions to be worth counting first


@dataclass(frozen=True)
class Service:
    index: Index
    models: tuple[Path, ...]
    device: Device

    def search(self, record: Fields) -> Fields:
        """Rank the indexed posts for a question, a post or a few keywords."""
        asked = asked_in({"question": record.get("title"), **record})
        if isinstance(asked, Post):
            matches = self.index.find(_few_questions(self._segmented(asked)), _limit(record))[0]
        else:
            matches = self.index.search(asked, _limit(record))
        return add_results(record, matches.to_dict())

    def ask(self, record: Fields) -> Fields:
        """Find a post's questions, and the earlier threads for each."""
        post, limit = replace(as_post(record), replies=()), _limit(record)
        segmented = _few_questions(self._segmented(post))
        result = segmented.to_dict()
        if not segmented.segments:  # keywords, or a report that asks nothing
            return add_results(result, _threads(self.index.find(segmented, limit)[0]))
        texts = [segment.text for segment in segmented.segments]
        each = self.index.find(segmented, limit, each=texts)
        for segment, matches in zip(result["segments"], each, strict=True):
            segment.update(_threads(matches))
        return result

    def answer(self, record: Fields) -> Fields:
        """Answer from the `context` or the post's replies, and else from the index."""
        if "title" in record or "body" in record:
            self._check_questions(as_post(record))
        answerer = Answerer(self.models, False, self.device, self.index, _THREADS)
        return answerer.answer(record, None, None).to_dict()

    def segment(self, record: Fields) -> Fields:
        """Find the questions in a post."""
        return self._segmented(as_post(record)).to_dict()

    def relate(self, record: Fields) -> Fields:
        """Say how `input` relates to `reference`."""
        texts = {key: text_field(record, key) for key in ("reference", "input")}
        model = load_relation_model(find_model(TASK, self.models), self.device, _THREADS)
        return add_results(record | texts, model.relate(**texts).to_dict())

    def warm_up(self) -> None:
        """Load every model, so that a fault shows at the start and no first request is slow."""
        for question in ("How do I descale a kettle?", "ケトルの水垢はどう取りますか？"):
            self.answer({"body": question, "replies": ["Vinegar."]})
            self.relate({"reference": question, "input": "Why?"})
            self.search({"question": question})

    def _segmented(self, post: Post) -> SegmentedPost:
        return shared_segmenter(self.models, False, self.device, _THREADS).segment(post, None)

    def _check_questions(self, post: Post) -> None:
        if len(post.title) + len(post.body) > _SHORT_POST:
            _few_questions(self._segmented(post))


@contextmanager
def open_service(folder: Path, models: tuple[Path, ...], device: Device) -> Iterator[Service]:
    """Over a connection that SQLite keeps from writing."""
    _check_format(folder)
    with Index(folder, models, device, _THREADS) as index:
        # Opened as read-only, it could not be read at all after a writer was killed.
        index.store.run("PRAGMA query_only = ON")
        service = Service(index, models, device)
        service.warm_up()
        index.store.run(f"PRAGMA busy_timeout = {1000 * INDEX_SECONDS}")
        yield service


def _check_format(folder: Path) -> None:
    """Refuse what opening it as an `Index` would write to."""
    file = folder / STORE_FILE
    if file.is_file() and not file.stat().st_size:
        raise CallError(f"{file}: empty; `toikake index add` makes an index")
    with closing(Store(folder)) as store:
        if store.version < FORMAT_VERSION:
            raise CallError(
                f"{folder}: index format {store.version}, and `serve` never writes; upgrade it "
                f"with one search: echo test | toikake index search {folder} -"
            )


def _few_questions(segmented: SegmentedPost) -> SegmentedPost:
    if (count := len(segmented.segments)) > MAX_QUESTIONS:
        raise RecordError(f"{count:,} questions, past the limit of {MAX_QUESTIONS}; split the post")
    return segmented


def _limit(record: Fields) -> int:
    limit = record.get("limit", MATCHES)
    if type(limit) is not int or not 1 <= limit <= MAX_MATCHES:
        raise RecordError(f"`limit` is a whole number from 1 to {MAX_MATCHES}")
    return limit


def _threads(matches: Matches) -> Fields:
    threads = [match.to_dict() | {"url": match.post.url} for match in matches]
    return {"found": matches.found, "matches": threads}
