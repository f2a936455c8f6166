"""Other people's words: lines behind `>`, and the earlier mail that a reply carries along."""

import re
from collections.abc import Iterator

from toikake.text.asking import has_question_mark
from toikake.text.normal import holds_any
from toikake.text.structure.page import (
    INK,
    INKS,
    SPACE,
    Block,
    Kind,
    at_line_starts,
    has_personal_voice,
)

# Not the face marks ＞＜ and >_<, nor ">>12", which points at a post by its number.
_MARGIN = rf"{SPACE}(?:[>＞](?![_.＿]?[<＜]|[>＞]\d|=)|&gt;|｜(?![^\n｜]*+｜))"
_QUOTED_LINES = re.compile(rf"^{_MARGIN}.*(?:\n{_MARGIN}.*)*", re.MULTILINE)
_MARGINS = re.compile(rf"^(?:{_MARGIN})+", re.MULTILINE)
_NEXT_IS_QUOTED = re.compile(rf"\s*+(?:{_MARGIN}|[|｜]|{INK['quote']})")
_BARRED_LINES = re.compile(r"(?:\s*+[|｜].*)+")

_FIELD = (
    rf"{SPACE}\**(?:From|Sent|Date|To|Cc|Subject|Reply-To|Importance"
    rf"|差出人|送信者|送信元|送信日時|日時|日付|宛先|件名){SPACE}[:：].*"
)
_HEADER = rf"(?:{_FIELD}(?:\n|$))"
_SENDER = re.compile("From|差出人|送信[者元]", re.IGNORECASE)
_MAIL_FIELD = re.compile("Sent|Subject|送信日時|件名|@", re.IGNORECASE)
_HISTORY_SIGNS = ":", "：", "--", "__", "ー", "―", "─", "＝", "==", "this line"
_HISTORY = re.compile(
    rf"""^{SPACE}(?:
      (?P<rule>[-_=ー―─＝]{{2,}}+{SPACE}
        (?:(?:original|forwarded|previous|reply)\ (?:message|e?-?mail)|forwarded\ by\ .{{1,80}}?
          |(?:以下、?)?(?:元の|オリジナルの?\ ?|転送(?:された)?)(?:メッセージ|メール)
            |以下、?(?:引用|転送))
        {SPACE}[-_=ー―─＝]*+
        |\W{{0,4}}(?:please\ )?(?:type\ your\ reply|reply|write)\ above\ this\ line\W{{0,5}}
        |begin\ forwarded\ message:|転送されたメッセージ[:：])
        {SPACE}$\s*+{_HEADER}*
    | (?P<header>(?:[-_]{{8,}}+\s*+)?{_HEADER}{{2,12}})
    | (?:-{{2,}}\ )?(?P<dated>(?:On|At|Le|Am|El)\ .{{4,160}}(?:\n.{{0,120}})??
        \b(?:wrote|a\ écrit\ ?|schrieb\ .{{1,80}}|escribió)(?::|\ -{{2,}})
      | \(?\d{{4}}[年/-]\ ?\d\d?[月/-]\ ?\d\d?.{{0,120}}?(?:\n.{{0,80}}?)??
        (?:@.{{1,80}}>|のメール|のメッセージ|wrote|書きました){SPACE}[:：]){SPACE}$
    | .{{1,100}}(?:\ wrote|\ writes|\ said|さんは書きました|さんの(?:書き込み|発言
      |投稿))[:：]{SPACE}$
    )""",
    re.MULTILINE | re.VERBOSE | re.IGNORECASE,
)
_ADDRESS_OR_TIME = re.compile(r"@|\d:\d\d|\d{4}|day\b")

_LEAD_IN = 120  # characters before a quote, which say what it is
_MY_QUESTION = re.compile(
    r"\b(?:(?:my|the|main|following|a|two|three) (?:\w+ )?questions?(?: (?:here|then|now))?"
    r"(?: (?:is|are|would be|remains|becomes)(?: \w+){0,3})?|^\W*questions?"
    r"|I(?:'m| am| was)? (?:wonder\w*|ask\w*)|(?:like|want) to (?:know|ask)(?: is)?(?: this)?"
    r"|in (?:short|other words))\W*$|(?:質問|知りたいこと|聞きたいこと)は?(?:以下|次"
    r"|こちら)?.{0,8}$",
    re.IGNORECASE,
)
_LABELLED = re.compile(r"\W*(?:(?:my|main) )?questions?\W*[:.]", re.IGNORECASE)
_CITES = re.compile(
    r"\b(?:wr[io]te\w*|sa(?:id|ys?)|ask(?:ed|s)|repl\w+|comment\w*|quot\w+|excerpt|states?|reads"
    r"|according|e?mail|sent|you|your|thanks?|yes)\b"
    r"|(?:book|exam|exercise|docs|FAQ)\b.*:$"
    r"|言われ|聞かれ|書かれ|返信|引用|より",
    re.IGNORECASE,
)
_SHOWS_OUTPUT = re.compile(
    r"(?:\b(?:errors?|exception|warning|output|logs?|traceback|prints|fails with)\b|エラー|ログ"
    r"|警告)"
    r"[^.。?？\n]{0,50}[.。]?\s*$",
    re.IGNORECASE,
)
_TO_YOU = re.compile(r"\byour?\b", re.IGNORECASE)


def mail_history(page: str) -> Iterator[Block]:
    """A line such as "On Monday, Ann wrote:", and all after it unless that is marked as quoted."""
    if "\n" not in page or not holds_any(page, _HISTORY_SIGNS):
        return
    first = len(page) - len(page.lstrip())
    for opening in at_line_starts(_HISTORY, page):
        start, end = opening.span()
        header, dated = opening["header"], opening["dated"]
        if header and not (_SENDER.search(header) and _MAIL_FIELD.search(header)):
            continue  # "From: Tokyo", "To: Osaka"
        if _NEXT_IS_QUOTED.match(page, end):
            barred = _BARRED_LINES.match(page, end)
            yield Block(start, barred.end() if barred else end, "quote")
        elif start <= first and not dated:
            if header or opening["rule"]:  # a mail passed on without a word is the post itself
                yield Block(start, end, "form")
        elif header or opening["rule"] or (dated and _ADDRESS_OR_TIME.search(dated)):
            yield Block(start, len(page), "quote")
            return


def marked_quotes(page: str, reply: bool) -> Iterator[Block]:
    if not (">" in page or "＞" in page or "｜" in page or "&gt;" in page):
        return
    asks_elsewhere = has_question_mark(_QUOTED_LINES.sub("", page))
    for quote in _QUOTED_LINES.finditer(page):
        before = page[max(0, quote.start() - _LEAD_IN) : quote.start()]
        kind = _kind_of_quote(_MARGINS.sub("", quote[0]), before, asks_elsewhere, reply)
        if kind != "prose":
            yield Block(*quote.span(), kind)


def _kind_of_quote(words: str, before: str, asks_elsewhere: bool, reply: bool) -> Kind:
    """Markdown's `>` also sets off a program's message, or the asker's own question."""
    lead_in = before.rstrip().rpartition("\n")[2]
    if reply or not lead_in or lead_in[-1] in INKS.replace(INK["code"], ""):
        return "quote"
    closing = lead_in.rpartition(". ")[2]
    cites = _CITES.search(closing) is not None
    if has_question_mark(words):
        if _LABELLED.match(words) or (_MY_QUESTION.search(closing) and not cites):
            return "prose"
        stands_apart = before.rstrip(" ").endswith("\n\n") and words.isascii()
        if stands_apart and not (cites or _SHOWS_OUTPUT.search(closing)):
            is_own = has_personal_voice(words) or not asks_elsewhere
            return "prose" if is_own and not _TO_YOU.search(words) else "quote"
    return "code" if _SHOWS_OUTPUT.search(closing) else "quote"
