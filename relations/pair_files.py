"""Reading pairs to train or evaluate on: labelled ones, and those that users have linked."""

import random
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from toikake.core.errors import InputError, RecordError
from toikake.core.post import text_field
from toikake.core.records import PAIRS, POSTS, Fields, Kind, Reject
from toikake.corpora.annotation.corrections import with_corrections
from toikake.corpora.fields import find_places
from toikake.corpora.formats.xml_elements import cut_elements, parse_attributes
from toikake.corpora.reading import read_fields
from toikake.corpora.sources import Watch, open_source
from toikake.relations.labels import EQUIVALENT, RELATED, RELATIONS, UNRELATED
from toikake.relations.pairs import EmptyQuestionError, Pair, check_question, digest
from toikake.text.normal import folded, plain
from toikake.text.verbatim import has_words

LINKS_FILE = "PostLinks.xml"

_LINK_TYPES = {"3": EQUIVALENT, "1": RELATED}
_NAMED = {name: name for name in RELATIONS} | dict(zip("egsprn", RELATIONS, strict=True))
_LINK_LABELS = {
    **dict.fromkeys(["1", "1.0", "true", "yes", "duplicate", "perfectmatch"], EQUIVALENT),
    **dict.fromkeys(["linked", "relevant"], RELATED),
    **dict.fromkeys(["0", "0.0", "false", "no", "irrelevant"], UNRELATED),
}
_LABEL = Kind("pair", (), ("relation",))
_TRIED = 50  # unlinked questions, of which the likest makes a hard negative


class _Text(NamedTuple):
    part: str  # a title, a body or a question
    post: str


def read_pairs(
    paths: Sequence[Path],
    texts: Sequence[Path] = (),
    seed: int = 0,
    warn: Callable[[str], None] = warnings.warn,
) -> list[Pair]:
    """Read each file's pairs. A file of links alone is given unlinked pairs as well.

    A question may be given as [digest, start, end], a part of some text in the files `texts`, or
    as a list of such parts.
    """
    known = {digest(text.part): text for path in texts for text in _texts(path)}
    pairs: list[Pair] = []
    for path in paths:
        links = path / LINKS_FILE if path.is_dir() else path
        if links.name == LINKS_FILE and links.is_file():
            titles = {post["id"]: post["title"] for post in read_fields(links.parent)}
            found = list(_title_pairs(links, titles))
            pool = [title for title in titles.values() if has_words(title)]
        else:
            found = list(_file_pairs(path, known, warn))
            pool = [text for pair in found for text in (pair.reference, pair.input)]
        if not found:
            raise InputError(f"{path}: no pairs")
        if all(pair.linked and pair.relation != UNRELATED for pair in found):
            found += _unlinked(found, pool, random.Random(seed))
        pairs += found
    return pairs


def read_links(path: Path) -> Iterator[tuple[str, str, str]]:
    """Each link in a PostLinks.xml: the two ids, either of which may dangle, and its relation."""
    with open_source(path, None, Watch()) as source:
        for line, piece in cut_elements(source, "row", "postlinks"):
            try:
                row = parse_attributes(piece)
            except RecordError as error:
                raise InputError(f"{path}:{line}: {error}") from error
            if relation := _LINK_TYPES.get(row.get("LinkTypeId", "")):
                yield row.get("PostId", ""), row.get("RelatedPostId", ""), relation


def _title_pairs(path: Path, titles: Mapping[str, str]) -> Iterator[Pair]:
    site = path.resolve().parent.name
    strongest: dict[frozenset[str], Pair] = {}  # a duplicate is often a plain link too
    for source, target, relation in read_links(path):
        reference, input = titles.get(source, ""), titles.get(target, "")
        key = frozenset([source, target])
        is_stronger = relation == EQUIVALENT or key not in strongest
        if is_stronger and has_words(reference) and has_words(input):
            strongest[key] = Pair(reference, input, relation, plain(input), site, linked=True)
    return iter(strongest.values())


def _file_pairs(
    path: Path, known: Mapping[str, _Text], warn: Callable[[str], None]
) -> Iterator[Pair]:
    records = []
    for record in with_corrections(path, PAIRS):
        if isinstance(record, Reject):
            raise InputError(str(record))
        records.append(record)
    heading = _label_heading(path, [record.fields for record in records], warn)
    for record in records:
        try:
            yield _pair(record.fields, heading, known, path.name)
        except EmptyQuestionError:  # real sets of links hold a few
            warn(f"{record.position}: left out, as a question of the pair is empty")
        except RecordError as error:
            raise InputError(f"{record.position}: {error}") from error


def _label_heading(
    path: Path, records: Sequence[Fields], warn: Callable[[str], None]
) -> str | None:
    """The key of the labels. None for a file of links alone."""
    keys = list(dict.fromkeys(key for record in records for key in record))
    if "scores" in keys:
        warn(f"{path}: has `scores`, so its labels may be predictions that nobody has corrected")
    if place := find_places(keys, _LABEL, {}).get("relation"):
        return place[0]
    for key in keys:
        values = {_spelling(record.get(key)) for record in records}
        if len(values) > 1 and values <= {*_NAMED, *_LINK_LABELS} and key != "id":
            raise InputError(f"{path}: `{key}` looks like the label; name it `label`, or remove it")
    warn(f"{path}: no `relation` or `label`, so every pair counts as a duplicate")
    return None


def _spelling(label: object) -> str:
    return folded("" if label is None else str(label))


def _pair(record: Fields, heading: str | None, known: Mapping[str, _Text], source: str) -> Pair:
    fields = {key.strip().lower(): value for key, value in record.items()}
    reference = _question(fields["reference"], fields.get("a_body"), "reference", known)
    input = _question(fields["input"], fields.get("b_body"), "input", known)
    label = _spelling(record.get(heading)) if heading else "duplicate"
    relation = _NAMED.get(label) or _LINK_LABELS.get(label)
    if relation is None:
        fault = f"unknown relation {label!r}" if label else f"no `{heading}`"
        raise RecordError(f"{fault}; use {', '.join(RELATIONS)}, or 1 and 0")
    group = str(fields.get("group") or plain(reference))
    written = str(fields.get("input_written_by_model")).lower() == "true"
    posts = _post_of(fields["reference"], known), _post_of(fields["input"], known)
    return Pair(reference, input, relation, group, source, written, label not in _NAMED, posts)


def _post_of(value: Any, known: Mapping[str, _Text]) -> str:
    return known[value[0]].post if isinstance(value, list) and isinstance(value[0], str) else ""


def _question(value: Any, body: str | None, name: str, known: Mapping[str, _Text]) -> str:
    text = _spelt_out(value, name, known)
    return check_question(f"{text}\n{body}" if body else text, name)


def _spelt_out(value: Any, name: str, known: Mapping[str, _Text]) -> Any:
    match value:
        case [str(key), int(start), int(end)]:
            if key not in known:
                raise RecordError(f"`{name}` is part of text {key}; name its file with --texts")
            return known[key].part[start:end]
        case [*parts] if all(isinstance(part, list) and len(part) == 3 for part in parts):
            return " ".join(str(_spelt_out(part, name, known)) for part in parts)
    return value


def _texts(path: Path) -> Iterator[_Text]:
    try:
        records = list(read_fields(path, PAIRS))
    except InputError:
        records = list(read_fields(path, POSTS))
    for record in records:
        post = "\n".join(text_field(record, key) for key in ("title", "body")).strip()
        for key in ("reference", "input", "title", "body"):
            if isinstance(record.get(key), str):
                yield _Text(record[key], post)


def _unlinked(links: list[Pair], pool: list[str], rng: random.Random) -> list[Pair]:
    """For each link, an unlinked question taken at random, and one that shares words."""
    taken = {frozenset([plain(pair.reference), plain(pair.input)]) for pair in links}
    pairs = []
    for link in links:
        own = plain(link.reference)
        free = [
            text
            for text in rng.sample(pool, min(_TRIED, len(pool)))
            if plain(text) != own and frozenset([own, plain(text)]) not in taken
        ]
        shared = {text: len(_trigrams(own) & _trigrams(plain(text))) for text in free}
        for text in dict.fromkeys([free[0], max(free, key=shared.__getitem__)] if free else []):
            pairs.append(replace(link, input=text, relation=UNRELATED))
    return pairs


def _trigrams(text: str) -> set[str]:
    return {text[start : start + 3] for start in range(len(text))}
