"""A post's HTML as text. Code stays as Markdown and MathJax as it is, for the segmenter to mask."""

import re

from lxml import etree

from toikake.core.errors import RecordError
from toikake.core.records import MAX_NESTING

_PARAGRAPHS = frozenset(
    {"p", "div", "blockquote", "aside", "details", "summary", "section", "article", "figure"}
    | {"table", "ul", "ol", "dl", "hr", "h1", "h2", "h3", "h4", "h5", "h6"}
)
_LINES = frozenset({"li", "tr", "dt", "dd"})
_UNSEEN = frozenset({"head", "script", "style", "svg"})
# What Discourse adds to a post: link previews, a quotation's byline, an image's file size.
_FURNITURE = {"aside": "onebox", "div": "meta"}
_NOTICE = re.compile(
    r"\W*(?:(?:possible|exact) duplicates?\s*(?::|of\b|\n)|duplicates?(?: of)?\s*:"
    r"|this question (?:already has|has) (?:an answer|answers) here"
    r"|(?:moderator(?:['’]s)?|mod) (?:note|notice)\b"
    r"|重複の可能性|この質問には(?:すでに|既に).{0,6}回答)",
    re.IGNORECASE,
)
_TO_A_QUESTION = re.compile(r"/q(?:uestions)?/\d+")
_SPACES = re.compile(r"[ \t\r\n\f]{2,}|[\t\r\n\f]")
_BACKTICKS = re.compile("`+")
_PARSER = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)


def html_to_text(html: str) -> str:
    """Paragraphs are parted by a blank line; other line breaks in the source become spaces."""
    root = etree.fromstring(b"<body>" + html.encode(errors="replace"), _PARSER)
    page = _Page()
    for top in (root, *root.itersiblings()):  # what follows a stray </html> is a sibling
        _write(top, page, depth=-1)  # under <html><body>, the post's own tags start at 1
        page.part(" ")
    return "".join(page.pieces)


class _Page:
    """Text in which white space is owed, and paid only when more text follows."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.gap = ""
        self.bullet = ""

    def part(self, gap: str) -> None:
        if not self.bullet and gap.count("\n") >= self.gap.count("\n"):
            self.gap = gap

    def put(self, text: str) -> None:
        self.pieces.append((self.gap if self.pieces else "") + self.bullet + text)
        self.gap = self.bullet = ""

    def flow(self, text: str | None) -> None:
        if not text:
            return
        text = _SPACES.sub(" ", text)
        if text[0] == " ":
            self.part(" ")
        if words := text.strip(" "):
            self.put(words)
            if text[-1] == " ":
                self.gap = " "


def _write(element: etree._Element, page: _Page, depth: int) -> None:
    tag = element.tag
    if depth > MAX_NESTING:
        raise RecordError(f"its HTML is nested past the limit of {MAX_NESTING} levels")
    if _is_left_out(element):
        page.part(" ")
    elif tag in ("pre", "code") or _cites_a_question(element):
        _write_code(_all_text(element), page, block=tag == "pre")
    elif tag == "br":
        page.part("\n\n" if "\n" in page.gap else "\n")
    elif tag == "img":
        if "emoji" in element.get("class", ""):
            page.flow(element.get("alt"))
    else:
        gap = "\n\n" if tag in _PARAGRAPHS else "\n" if tag in _LINES else ""
        if gap or tag in ("td", "th"):
            page.part(gap or " ")
        if tag == "li":
            page.bullet = "- "
        page.flow(element.text)
        for child in element:
            _write(child, page, depth + 1)
            page.flow(child.tail)
        if tag == "li":
            page.bullet = ""
        if gap:
            page.part(gap)


def _is_left_out(element: etree._Element) -> bool:
    tag = element.tag
    if tag == "blockquote":
        return bool(_NOTICE.match(_all_text(element)))
    if tag in _FURNITURE:
        classes = element.get("class", "").split()
        parent = element.getparent()
        byline = "title" in classes and parent is not None and parent.tag == "aside"
        return byline or _FURNITURE[tag] in classes
    return tag in _UNSEEN


def _cites_a_question(element: etree._Element) -> bool:
    """A link that shows another post's title. Set like code, it is not taken as asked here."""
    if element.tag != "a" or not _TO_A_QUESTION.search(element.get("href", "")):
        return False
    return not {"?", "？"}.isdisjoint(_all_text(element))


def _write_code(code: str, page: _Page, block: bool) -> None:
    if not code.strip():
        return
    longest = max(map(len, _BACKTICKS.findall(code)), default=0)
    if block:
        fence = "`" * max(3, longest + 1)
        page.bullet = ""  # a fence has its line to itself
        page.part("\n\n")
        page.put("\n".join((fence, code.strip("\r\n"), fence)))
        page.part("\n\n")
    else:
        fence, pad = "`" * (longest + 1), " " if longest else ""
        page.flow(f"{fence}{pad}{code}{pad}{fence}")


def _all_text(element: etree._Element) -> str:
    return "".join(map(str, element.itertext()))
