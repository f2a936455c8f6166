"""What a mail program, a firm or a help desk adds: signatures, footers, acknowledgements."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from toikake.text.asking import has_question_mark
from toikake.text.normal import holds_any
from toikake.text.structure.page import (
    INK,
    SPACE,
    Block,
    Line,
    at_line_starts,
    has_personal_voice,
    lines_of,
)

_LONGEST = 25  # lines
_RULE = re.compile("[-_=*~+#/─━―ー＝＊〜～☆★◆◇■□・‥…]{3,}+")
_OPENER = re.compile(
    rf"""\n{SPACE}(?:
      (?P<dashes>--)
    | (?P<rule>{_RULE.pattern})
    | (?P<farewell>(?:(?:best|kind|kindest|warm|warmest|many|with|yours|thanks\ (?:and|&))\ ){{0,2}}
        (?:regards|wishes|thanks|thank\ you|sincerely|faithfully|cheers|best|all\ the\ best|br)
        (?:\ (?:in\ advance|again|so\ much|a\ lot))?(?:,\ (?-i:[A-Z][a-z]+)|[,.!]?))
    | (?P<closing>.{{0,40}}(?:お願い(?:いた|致|申し上げ)?し?ます|敬具|以上です)[。．]?)
    | (?P<blank>)
    ){SPACE}$""",
    re.MULTILINE | re.VERBOSE | re.IGNORECASE,
)
_CONTACT = re.compile(
    r"(?i:\b(?:tel|fax|phone|mobile|e-?mail|mail|web)\b\W{0,3}[\w+(])|電話(?:番号)?\W{0,3}\d|〒"
    r"|内線|\w@[\w-]+\.\w|\d{2,4}-\d{2,4}-\d{4}|\+\d[\d ()-]{8}"
    r"|(?:株式|有限|合同)会社|[(（]株[)）]|\b(?:Inc|Ltd|LLC|GmbH|Corp)\b"
)
_NAME = re.compile(r"[-–—~ ]*[A-Z][\w.'’-]*(?:,? (?:[A-Z(][\w.'’()-]*|[|&]|of|de|van|the)){0,6}")
# With nothing to open it, a signature takes a name or a firm, and a way to reach them.
_NAMED_BLOCK = re.compile(
    rf"\n(?:{_NAME.pattern}|[^\nぁ-ん。]{{0,30}}(?:会社|[部課])[^\n。]{{0,20}}){SPACE}\n"
    r"(?:.{1,80}\n){0,4}?\W{0,3}(?i:tel|phone|mobile|e-?mail|mail|電話|〒|[TMEP]:)"
)
_FIRMS_VOICE = re.compile("私ども|[おご][^、。]{1,5}ですか")  # お困りですか
_SITE = re.compile(r"www\.|https?://")
_ASKS = re.compile("[?？]|か。|ください|[Pp]lease")
_AFTERTHOUGHT = re.compile(
    r"\W*(?:P\.? ?P?\.?S\b|edit\b|update\b|btw\b|by the way|one more|also\b|oh\b|追伸|追記|補足"
    r"|ちなみに)",
    re.IGNORECASE,
)
_JAPANESE_SENTENCE = re.compile("[すたんいか][。？?]|ます$")

_FOOTER_SIGN = re.compile("メール|送信|配信|アプリ|Outlook")
_FOOTER = re.compile(
    rf"""^{SPACE}[*_※(（]*+{SPACE}(?:
      (?P<device>sent\ (?:from|via|with|using)\ (?:my\ )?[\w ]{{0,24}}
        (?:iphone|ipad|android|galaxy|phone|mobile|mail|outlook|device|blackberry|tapatalk)\b
        [^?\n]{{0,60}}$
      | (?:get\ )?outlook\ for\ (?:ios|android)(?:\W*http\S+|\ ?を取得)?{SPACE}$
      | [\w ]{{0,20}}(?:iphone|ipad|android|スマートフォン|スマホ|アプリ|メール)
        \ ?から送信(?:されました)?。?{SPACE}$)
    | (?:confidentiality|privacy|legal)\ (?:notice|note|statement)\b
    | (?:(?:disclaimer|notice|important|caution|warning)\W{{1,4}})?
      (?:this|the\ (?:information|contents?)\ (?:\w+\ ){{1,2}}this)
      \ (?:e-?mail|message|communication)[^?]{{0,120}}?
      (?:confidential|privileged|intended\ (?:only|solely|for)|originated\ from|scanned|viruses)
    | if\ you\ (?:are\ not\ the\ intended|(?:have\ )?received\ this\ \w+\ (?:in\ error|by\ mistake))
    | (?:received\ this\ \w+\ in\ error|not\ the\ intended\ recipient)\?
    | (?:please\ )?(?:consider|think\ (?:of|about))\ the\ environment | think\ before\ you\ print
    | do\ you\ (?:really\ )?need\ to\ print
    | you(?:\ are|['’]re)?\ receiv(?:ed|ing)\ this\ (?:\w+\ )?because
    | to\ unsubscribe(?:\ from\ this|,) | reply\ to\ this\ e-?mail\ directly
    | (?:no\ longer\ want|don['’]t\ want)\ (?:to\ receive\ )?these\ e-?mails
    | how\ (?:did\ we\ do|would\ you\ rate\ (?:our|the\ support))\b | was\ this\ (?:\w+\ )?helpful
    | (?:本|この)(?:電子|E)?メール(?:[にはの、(（]|および|及び)[^?？]{{0,60}}?
      (?:機密|秘密|心当た?り|誤って|送信専用|配信専用|自動(?:的に)?[送配返]信|配信して)
    | お?心当た?りの?[なが無].{{0,30}}(?:削除|破棄) | 配信(?:の?停止|解除)(?:をご希望|はこちら)
    )""",
    re.MULTILINE | re.VERBOSE | re.IGNORECASE,
)
_PARAGRAPH = re.compile(rf".*(?:\n(?!{SPACE}$).*){{0,{_LONGEST}}}", re.MULTILINE)

_OPENING = 400  # characters, in which an acknowledgement says what it is
_GREETING = 10  # characters, such as "Hello, "
_ASKING_PERSON = re.compile(
    r"\b(?:I|my|me)\b[^.?]*\?|[Cc](?:an|ould) (?:you|we)\b|でしょうか|ご教示"
)
_JAPANESE_RECEIPT_SIGN = re.compile("自動|受け?付|承り|問い?合わ?せ")
_ENGLISH_RECEIPT_SIGNS = (
    *("auto", "office", "leave", "received", "for contacting", "for reaching"),
    *("created", "logged", "opened"),
)
_SENTENCE_START = r"(?:^|(?<=[.!。] )|(?<=。))[^\w\n\"「『“']{0,8}"
_AUTOMATIC = re.compile(
    rf"""{_SENTENCE_START}(?:
      this\ (?:(?:e-?mail|message|reply)\ )?(?:is|was)\ (?:an?\ )?auto(?:mat|-)
    | auto(?:mat(?:ic|ed)\ |-)(?:reply|response)(?:\W*$|:)
    | I(?:\ am|['’]m|\ will\ be)\ (?:currently\ )?
      (?:out\ of\ (?:the\ )?office|on\ (?:annual\ )?leave)[^?]*\Z
    | (?:(?:本|この)メール|こちら|これ)は.{{0,40}}自動(?:的に|で)?(?:[送配返]信|応答|お送り)
    | 自動(?:返信|応答)(?:メール)?(?:です|】))""",
    re.MULTILINE | re.VERBOSE | re.IGNORECASE,
)
_RECEIVED = re.compile(
    r"\bwe(?: have|['’]ve)? received your|thank(?:s| you) for (?:contacting|reaching out)"
    r"|\byour (?:\w+ )?(?:request|ticket|message|[ie]nquiry|case)"
    r"\b.{0,30} (?:has been|was) (?:received|created|logged|opened)"
    r"|お問い?合わ?せ.{0,8}ありがとう|(?:お問い?合わ?せ|以下の内容|下記の内容|ご依頼).{0,12}"
    r"(?:受け?付け?(?:いた|致)?し?|承り)ました(?!と|」)",
    re.IGNORECASE,
)
_PROMISE = re.compile(
    r"get back to you|be in touch|will (?:respond|reply|contact)|being reviewed"
    r"|担当者?(?:より|から)|営業日以内|折り返し|お待ちください",
    re.IGNORECASE,
)
_ECHO = re.compile(rf"{INK['form']}|\Z")  # of the form that was sent, whose words are the asker's


def signatures(page: str) -> Iterator[Block]:
    done = 0
    for opener in _OPENER.finditer(page):
        if opener.end() < done:
            continue
        if opener.lastgroup == "blank" and not _NAMED_BLOCK.match(page, opener.end()):
            continue
        following = islice(lines_of(page, opener.end()), _LONGEST)
        lines = list(takewhile(_may_sign, following))
        has_asked = _ASKS.search(page, max(0, opener.start() - _OPENING), opener.start())
        if lines and _is_signature(opener, lines, has_asked is not None):
            lines = _up_to_the_text(lines)
            done = lines[-1].end
            yield Block(lines[0].start if opener["closing"] else opener.start(), done, "signature")


def _may_sign(line: Line) -> bool:
    if line.is_inked or line.text[0] == "#" or _AFTERTHOUGHT.match(line.text):
        return False
    is_slogan = line.text.startswith(("My ", "※")) and not has_question_mark(line.text)
    return is_slogan or not has_personal_voice(_FIRMS_VOICE.sub("", line.text))


def _up_to_the_text(lines: list[Line]) -> list[Line]:
    """Sentences after a closing rule: the box held an address that the post cites."""
    for index, line in enumerate(lines[2:-1], 2):
        if _RULE.fullmatch(line.text) and _JAPANESE_SENTENCE.search(lines[index + 1].text):
            return lines[: index + 1]
    return lines


def _is_signature(opener: re.Match[str], lines: list[Line], has_asked: bool) -> bool:
    """`has_asked` if the post has put a question by then, so that none is likely to follow."""
    first = lines[0].text
    is_sentence = bool(_JAPANESE_SENTENCE.search(first)) or has_question_mark(first)
    has_contact = any(_CONTACT.search(line.text) for line in lines[:6])
    if opener["dashes"]:
        return has_asked or has_contact or not is_sentence
    if farewell := opener["farewell"]:
        is_formal = "thank" not in farewell.lower()
        is_name = _NAME.fullmatch(first) or (is_formal and first.count(" ") < 3)
        return (is_formal and ", " in farewell) or (bool(is_name) and not is_sentence)
    # A rule may as well part a post's sections, and a plea for replies come before the question.
    if opener["rule"] and has_asked and not _SITE.match(first):
        has_contact = has_contact or any(_SITE.search(line.text) for line in lines[:6])
    return has_contact and not is_sentence and len(first) < 60 and first[-1] not in ".:："


def footers(page: str) -> Iterator[Block]:
    """Each runs to the end of its paragraph."""
    if "\n" not in page or not (_is_mostly_ascii(page) or _FOOTER_SIGN.search(page)):
        return
    done = 0
    for footer in at_line_starts(_FOOTER, page):
        if footer.start() >= done and (paragraph := _PARAGRAPH.match(page, footer.end())):
            first, *later = lines_of(page[footer.start() : paragraph.end()])
            if footer["device"] or not has_personal_voice(first.text):
                done = footer.start() + [first, *takewhile(_may_sign, later)][-1].end
                yield Block(footer.start(), done, "signature")


def acknowledgement(page: str, text: str, reply: bool) -> Iterator[Block]:
    """A mail that no person wrote is a footer from its first word on."""
    opening = text[:_OPENING]
    in_english = _is_mostly_ascii(opening) and holds_any(opening.lower(), _ENGLISH_RECEIPT_SIGNS)
    if not in_english and (opening.isascii() or not _JAPANESE_RECEIPT_SIGN.search(opening)):
        return
    sign = _AUTOMATIC.search(opening)
    # An agent's answer opens with the same thanks, but is longer, and promises no other.
    if not sign and (not reply or (len(text) < _OPENING and _PROMISE.search(opening))):
        sign = _RECEIVED.search(opening)
        if sign and not (sign.start() < _GREETING or _PROMISE.search(opening)):
            return
    if not sign or page[sign.end() - 1] in (INK["quote"], INK["code"]):
        return
    before = opening[: sign.start()]
    if not (
        has_personal_voice(before) or has_question_mark(before) or _asks_back(page, sign.end())
    ):
        echo = _ECHO.search(page, sign.end())
        yield Block(0, echo.start() if echo else len(page), "signature")


def _asks_back(page: str, start: int) -> bool:
    """As a person does: "We received your invoice. Can I pay by card?" """
    own = page[start : start + _OPENING].partition(INK["form"])[0]
    return _ASKING_PERSON.search(own) is not None


def _is_mostly_ascii(text: str) -> bool:
    return text.isascii() or len(text.encode("ascii", "ignore")) > len(text) // 3
