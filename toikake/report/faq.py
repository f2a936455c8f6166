"""An FAQ as Markdown or as one HTML page. Code and web links survive; all else is plain text."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

from toikake.api.digest.gathering import Asking, SourcedAnswer
from toikake.api.faq import FaqEntry
from toikake.core.terminal import printable
from toikake.corpora.writing import utf8
from toikake.report.templates import render

_WORDS = {
    "en": {
        "title": "Frequently asked questions",
        "unanswered": "Often asked, not yet answered",
        "answer": "Answer from",
        "asked": "Asked in",
        "search": "Search",
        "none": "No question has these words.",
    },
    "ja": {
        "title": "よくある質問",
        "unanswered": "まだ回答のない質問",
        "answer": "回答の出典",
        "asked": "質問の出典",
        "search": "検索",
        "none": "該当する質問はありません。",
    },
}
_CODE_OR_LINK = re.compile(
    r"^ *(?P<fence>`{3,}+)[^`\n]*\n(?P<code>(?s:.*?))(?:^ *(?P=fence)`* *$|\Z)"
    r"|\[(?P<label>[^\[\]\n]+)\]\((?P<url>https?://(?:[^\s()]|\([^\s()]*\))+)\)"
    r"|(?P<bare>https?://[\w/%#?=&+~:@.-]*[\w/])",
    re.MULTILINE | re.ASCII,
)
_MARKUP = re.compile(r"[\\`*_\[\]<>&~$#{}]|^(?=[-=][-= ]*$)[-=]|!$", re.MULTILINE)


class AnswerPiece(NamedTuple):
    text: str
    url: str | None = None
    is_code: bool = False


def faq_html(entries: Sequence[FaqEntry], title: str | None = None) -> bytes:
    lang, answered = _language(entries), [entry for entry in entries if entry.answer]
    data = {
        "@context": "https://schema.org",
        "@type": "FAQPage",
        "mainEntity": list(map(_schema_question, answered)),
    }
    words = _WORDS[lang] | ({"title": title} if title else {})
    return render("faq", _nested(answered), _unanswered(entries), lang, words, data, pieces, credit)


def faq_markdown(entries: Sequence[FaqEntry], title: str | None = None) -> bytes:
    words = _WORDS[_language(entries)]

    def asked(entry: FaqEntry) -> str:
        links = (_markdown(credit(post)) for post in entry.members)
        return f"{words['asked']} ({entry.count:,}): {', '.join(links)}"

    blocks = [f"# {_line(title or words['title'])}"]
    for entry, is_narrower in _nested([entry for entry in entries if entry.answer]):
        assert entry.answer
        blocks.append(f"{'###' if is_narrower else '##'} {_line(entry.question)}")
        text = "".join(map(_markdown, pieces(entry.answer.text)))
        blocks.append(text.strip("\n"))
        blocks.append(f"{words['answer']}: {_markdown(credit(entry.answer))} · {asked(entry)}")
    if unanswered := _unanswered(entries):
        blocks.append(f"## {words['unanswered']}")
        blocks.append("\n".join(f"- **{_line(e.question)}** · {asked(e)}" for e in unanswered))
    return utf8(printable("\n\n".join(blocks)) + "\n")


def pieces(text: str) -> Iterator[AnswerPiece]:
    text, at = "\n".join(text.splitlines()), 0
    for found in _CODE_OR_LINK.finditer(text):
        yield AnswerPiece(text[at : found.start()])
        if found["fence"]:
            yield AnswerPiece(found["code"].rstrip(), is_code=True)
        else:
            yield AnswerPiece(found["label"] or found["bare"], found["url"] or found["bare"])
        at = found.end()
    yield AnswerPiece(text[at:])


def credit(source: Asking | SourcedAnswer) -> AnswerPiece:
    is_web = re.match("https?://", source.url or "", re.IGNORECASE)
    return AnswerPiece(" ".join(f"#{source.id}".split()), source.url if is_web else None)


def _markdown(piece: AnswerPiece) -> str:
    if piece.is_code:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", piece.text))])
        return f"\n{fence}\n{piece.text}\n{fence}\n"
    # An indented line would be code, and a lone line break a space.
    text = _MARKUP.sub(r"\\\g<0>", re.sub(r"\n[ \t]+", "\n", piece.text))
    text = re.sub(r"(?<=[^\n])\n(?=[^\n])", "  \n", text)
    if piece.url:
        return f"[{text}]({quote(piece.url, safe='/:%#?=&+~@,;!', errors='replace')})"
    return text


def _line(text: str) -> str:
    return _markdown(AnswerPiece(" ".join(text.split())))


def _nested(entries: Sequence[FaqEntry]) -> list[tuple[FaqEntry, bool]]:
    """In reading order, each with whether it hangs under the last one that does not."""
    ordered = sorted(entries, key=lambda e: (e.under or e.rank, bool(e.under), e.rank))
    return [(entry, bool(entry.under)) for entry in ordered]


def _unanswered(entries: Sequence[FaqEntry]) -> list[FaqEntry]:
    return [entry for entry in entries if not entry.answer]


def _language(entries: Sequence[FaqEntry]) -> str:
    return "ja" if 2 * sum(entry.lang == "ja" for entry in entries) > len(entries) else "en"


def _schema_question(entry: FaqEntry) -> dict[str, Any]:
    assert entry.answer
    url = credit(entry.answer).url
    answer = {"@type": "Answer", "text": entry.answer.text} | ({"url": url} if url else {})
    return {"@type": "Question", "name": entry.question, "acceptedAnswer": answer}
