"""Making a question or an answer stand alone, with nothing but its author's own sentences."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from toikake.core.segments import Segment, SegmentedPost, Span
from toikake.relations.search.terms import names_a_subject, search_terms
from toikake.text.blocks import own_words
from toikake.text.normal import normalise, plain
from toikake.tipqa.model.outline import Outline

# In bytes of UTF-8: about four sentences in either language.
_CONTEXT_BYTES = 480
_TITLE_SHARE = 0.5  # a question with this much of its title's terms has the subject already

# Words that point outside their sentence. The "it" of "is it safe to" points at nothing.
_POINTING = re.compile(
    r"^(?:and|but|or|so|also|if so|if not|then|otherwise)\b"
    r"|\b(?:this|these|those|they|them|their|its|such|above|following|he|she|else|the same"
    r"|other|here|that(?= ?[?.,]|$)|(?:is|does|do|would|of|for|about) that"
    r"|it(?! \w+ (?:to|that)\b))\b"
    r"|^(?:また|あと|それ|ちなみに|でも|では|もし|ただ)"
    r"|[こそあ](?:れ|の|ちら|んな|ういう|ういった)|上記|下記|以下|他に|ほかに"
)
_POINTING_ON = re.compile(r"\b(?:following|below)\b|次の|下記|以下の")
# What no words of the post can supply: a picture, or the "this" with which a post opens.
_UNSEEN = re.compile(
    r"\b(?:this|these|attached|following|in the|see(?: the)?) "
    r"(?:pic(?:ture)?|photo|image|screenshot|video)s?\b(?! (?:is|are|was|were) )"
    r"|^(?:what|who|where)(?:'s| is| are) (?:this|these)(?: \w+){0,2}\W*$"
    r"|(?:この|こちらの|[上下]の)(?:画像|写真|動画|図)|添付(?:の|画像|写真|した[画写])"
    r"|(?:画像|写真)の(?:よう|もの|[人男女花虫服問])"
    r"|^(?:\W*至急\S{0,10}\s)?\W*(?:こ[のれ]|こちら)(?!前|間|度|たび|頃|ごろ|時期|[春夏秋冬]|世|先|から|まで)"
    r"[^\n]{0,40}$"
)
_COURTESY = re.compile(
    r"^\W*(?:hi|hello|hey|dear|thanks|thank you|cheers|good luck|welcome to|same \w* ?here"
    r"|(?:i )?hope (?:this|that|it))\b.{0,25}$"
    r"|^.{0,10}(?:こんにち[はわ]|こんばん[はわ]|[は初始]じ?めまして|お世話に|閲覧|よろしく|宜しく"
    r"|質問(?:です|します|させて|があり)|ご?参考(?:まで|になれば)|頑張って|がんばって).{0,10}$"
)

_own_words = lru_cache(maxsize=8)(own_words)  # each of a post's questions asks for them


def stands_alone(text: str) -> bool:
    """Whether, by its words, it names a subject and points at nothing outside itself."""
    return names_a_subject(text) and not _POINTING.search(normalise(text))


def leans_on_unseen(wording: str) -> bool:
    """Whether a `standalone_wording` is about a picture or the like, which is not with it."""
    return _UNSEEN.search(normalise(wording)) is not None


def standalone_wording(segmented: SegmentedPost, segment: Segment) -> str:
    """The question, after its title and the sentences that lead up to it if it needs them."""
    title, body = segmented.post.title.strip(), segmented.post.body
    if plain(body).startswith(plain(title.rstrip(".…"))):  # some sites cut it from the body
        title = ""
    is_alone = stands_alone(segment.text)
    if segment.field == "title":
        if is_alone:
            return title or segment.text
        return _joined([title, *_fitting(_sentences(segmented, len(body)))]) or segment.text
    earlier = _sentences(segmented, segment.start)
    if title and is_alone:
        if _share(title, segment.text) >= _TITLE_SHARE:
            return segment.text
        if _share(segment.text, title) >= _TITLE_SHARE:
            earlier = []
    # A post names its subject first, and a pointing word means what came last.
    opening = [] if title else earlier[:1]
    rest = earlier[len(opening) :]
    # Another question would read as a part of this one, unless it is what this one points at.
    points = not is_alone
    asked = {one.core_text.strip() for one in segmented.segments} - set(rest[-1:] * points)
    nearest = _fitting([sentence for sentence in reversed(rest) if sentence not in asked])[::-1]
    later: Sequence[str] = ()
    # In Japanese, the conditions often follow a question that opens its post.
    is_bare = not (title or earlier) and (segmented.lang == "ja" or not is_alone)
    if is_bare or _POINTING_ON.search(normalise(segment.text)):
        following = _sentences(segmented, len(body), segment.end)
        later = _fitting(list(takewhile(lambda sentence: sentence not in asked, following)))
    return _joined([title, *opening, *nearest, segment.text, *later])


def standalone_answer(outline: Outline, span: Span, others: Sequence[Span]) -> str:
    """The reply around the reader's span, as far as the answers to `others` of its questions.

    It is read without its thread, so it keeps its reasons and what it points back at.
    """
    text, (start, end) = outline.text, span
    apart = [other for other in others if other[1] <= start or end <= other[0]]

    def reach(sentences: list[Span], stops: list[Span]) -> list[Span]:
        def is_free(one: Span) -> bool:
            return one not in outline.barred and not any(a <= one[0] < b for a, b in stops)

        run = list(takewhile(is_free, sentences))
        while run and _is_courtesy(text[slice(*run[-1])]):
            run.pop()
        return run

    earlier, own = outline.within((0, start))[::-1], outline.within(span) or [span]
    if _POINTING.search(normalise(text[slice(*own[0])])):
        earlier = reach(earlier, [])
    else:  # what lies after another answer belongs to that one
        earlier = [] if any(other[0] < start for other in apart) else reach(earlier, [])
    later = reach(outline.within((end, len(text))), apart)
    return text[earlier[-1][0] if earlier else start : later[-1][1] if later else end]


def _is_courtesy(sentence: str) -> bool:
    return bool(_COURTESY.search(normalise(sentence)))


def _sentences(segmented: SegmentedPost, end: int, start: int = 0) -> list[str]:
    """The author's own, in a stretch of the body, that say something."""
    body = _own_words(segmented.post.body, keep_code=True)
    spans = (s for s in segmented.sentences if s.field == "body" and start <= s.start < end)
    texts = (body[span.start : span.end].strip() for span in spans)
    return [
        t for t in texts if any(map(str.isalpha, t)) and names_a_subject(t) and not _is_courtesy(t)
    ]


def _fitting(sentences: Sequence[str]) -> Sequence[str]:
    """The first, and as many more as fit."""
    size = 0
    for count, sentence in enumerate(sentences):
        size += len(sentence.encode())
        if count and size > _CONTEXT_BYTES:
            return sentences[:count]
    return sentences


def _share(text: str, other: str) -> float:
    """Of the terms of `text`, how many `other` has."""
    own, others = ({term.text for term in search_terms(one)} for one in (text, other))
    return len(own & others) / max(len(own), 1)


def _joined(parts: Sequence[str]) -> str:
    return "\n".join(dict.fromkeys(filter(None, parts)))
