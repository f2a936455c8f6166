"""Yahoo! Answers as Webscope L6 gives it: a <document> for each question, with its answers."""

from collections.abc import Iterator

from toikake.core.errors import RecordError
from toikake.core.records import Fields, Raw
from toikake.corpora.details import known
from toikake.corpora.formats.xml_elements import cut_elements, parse_element, restored
from toikake.corpora.html_text import html_to_text
from toikake.corpora.sources import InputFile


def read_yahoo(source: InputFile) -> Iterator[Raw]:
    for line, piece in cut_elements(source, "document", "ystfeed"):
        yield Raw(line, _parse, piece, len(piece))


def _parse(piece: str) -> Fields:
    document = parse_element(piece, "document")

    def texts(path: str) -> list[str]:
        found = (" ".join(map(str, element.itertext())) for element in document.findall(path))
        return [restored(text).strip() for text in found if text.strip()]

    def prose(path: str, links: bool = False) -> list[str]:
        return [html_to_text(text, links) for text in texts(path)]

    if document.find("subject") is None:
        raise RecordError("a <document> with no <subject>; fix or remove it")
    best = prose("bestanswer", links=True)
    others = [answer for answer in prose("nbestanswers/answer_item", True) if answer not in best]
    path = dict.fromkeys(texts("maincat") + texts("subcat") + texts("cat"))
    return {
        "id": "".join(texts("uri")) or None,
        "title": "".join(prose("subject")),
        "body": "".join(prose("content")),
        "topic": " > ".join(path) or None,
        **known(created="".join(texts("date"))),
        "replies": [{"text": text, "accepted": text in best} for text in best + others],
    }
