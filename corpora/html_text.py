"""HTML as Markdown, with only the marks that tell its blocks: quotes, code, lists and tables."""

import re
from dataclasses import dataclass

from lxml import etree

from toikake.core.errors import RecordError
from toikake.core.records import MAX_NESTING
from toikake.text.asking import has_question_mark

_PARAGRAPHS = frozenset(
    {"p", "div", "blockquote", "aside", "details", "summary", "section", "article", "figure"}
    | {"table", "ul", "ol", "dl", "hr", "h1", "h2", "h3", "h4", "h5", "h6"}
)
_LINES = frozenset({"li", "tr", "dt", "dd"})
_UNSEEN = frozenset({"head", "script", "style", "svg"})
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
_URL_ESCAPES = str.maketrans({" ": "%20", "(": "%28", ")": "%29", "\n": ""})
_PARSER = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)


def html_to_text(html: str, links: bool = False) -> str:
    """Paragraphs are parted by a blank line; other line breaks in the source become spaces.

    With `links`, as a reply needs them, a link is `[text](address)`.
    """
    root = etree.fromstring(b"<body>" + html.encode(errors="replace"), _PARSER)
    page = _Page(links)
    for top in (root, *root.itersiblings()):  # what follows a stray </html> is a sibling
        _write(top, page, depth=-1)  # under <html><body>, the post's own tags start at 1
        page.part(" ")
    return "".join(page.pieces)


@dataclass
class _Margin:
    """What a quote or a list item puts before each of its lines."""

    first: str
    later: str
    is_begun: bool = False


class _Page:
    """Text in which white space and margins are owed, and paid only when more text follows."""

    def __init__(self, links: bool) -> None:
        self.links = links
        self.pieces: list[str] = []
        self.margins: list[_Margin] = []
        self.gap = ""

    def part(self, gap: str) -> None:
        if gap.count("\n") >= self.gap.count("\n"):
            self.gap = gap

    def put(self, text: str) -> None:
        """Adds two pieces: what is owed, and the text."""
        gap = self.gap if self.pieces else ""
        if self.margins and ("\n" in gap or not self.pieces):
            shared = "".join(margin.later for margin in self.margins if margin.is_begun)
            gap = gap.replace("\n\n", f"\n{shared.rstrip()}\n") + shared
            for margin in self.margins:
                gap += "" if margin.is_begun else margin.first
                margin.is_begun = True
        self.pieces += gap, text
        self.gap = ""

    def put_lines(self, lines: list[str]) -> None:
        if self.margins and not self.margins[-1].is_begun and self.margins[-1].later.isspace():
            self.put("")  # a list's marker, on a line of its own
            self.gap = "\n"
        else:
            self.part("\n\n")
        for line in lines:
            self.put(line)
            self.gap = "\n"
        self.gap = "\n\n"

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


def _write(element: etree._Element, page: _Page, depth: int, number: int | None = None) -> None:
    """`number` is that of an item in an ordered list."""
    tag = element.tag
    if depth > MAX_NESTING:
        raise RecordError(f"its HTML is nested past the limit of {MAX_NESTING} levels")
    if _is_left_out(element):
        page.part(" ")
    elif tag == "a":
        _write_link(element, page, depth)
    elif tag in ("pre", "code"):
        _write_code(_all_text(element), page, block=tag == "pre")
    elif tag == "br":
        page.part("\n\n" if "\n" in page.gap else "\n")
    elif tag == "img":
        if "emoji" in element.get("class", ""):
            page.flow(element.get("alt"))
    elif tag == "table" and (rows := _data_rows(element)):
        _write_table(rows, page, depth)
    else:
        gap = "\n\n" if tag in _PARAGRAPHS else "\n" if tag in _LINES else ""
        if tag in ("ul", "ol") and _parent_tag(element) == "li":
            gap = "\n"
        if gap or tag in ("td", "th"):
            page.part(gap or " ")
        if margin := _margin(element, number):
            page.margins.append(margin)
        _write_inside(element, page, depth)
        if margin:
            page.margins.pop()
        if gap:
            page.part(gap)


def _write_inside(element: etree._Element, page: _Page, depth: int) -> None:
    number = None
    if element.tag == "ol":
        start = element.get("start", "")
        number = int(start) if start.isdecimal() and len(start) < 9 else 1
    page.flow(element.text)
    for child in element:
        _write(child, page, depth + 1, number)
        page.flow(child.tail)
        if number is not None and child.tag == "li":
            number += 1


def _margin(element: etree._Element, number: int | None) -> _Margin | None:
    if element.tag == "li":
        marker = "- " if number is None else f"{number}. "
        return _Margin(marker, " " * len(marker))
    # Discourse's quotations hold a <blockquote>; its link previews are no more the author's.
    is_preview = element.tag == "aside" and "onebox" in element.get("class", "").split()
    return _Margin("> ", "> ") if is_preview or element.tag == "blockquote" else None


def _is_left_out(element: etree._Element) -> bool:
    if element.tag == "blockquote":
        return bool(_NOTICE.match(_all_text(element)))
    if element.tag == "div":  # Discourse adds an image's file size, and a quotation's byline
        classes = element.get("class", "").split()
        return "meta" in classes or ("title" in classes and _parent_tag(element) == "aside")
    return element.tag in _UNSEEN


def _write_link(link: etree._Element, page: _Page, depth: int) -> None:
    address, shown = link.get("href", "").strip(), _all_text(link)
    before = len(page.pieces)
    # Another post's title is set like code, so that it is not taken as asked here.
    if _TO_A_QUESTION.search(address) and has_question_mark(shown):
        _write_code(shown, page, block=False)
    else:
        _write_inside(link, page, depth)
    is_shown = address.rstrip("/").endswith(shown.strip().rstrip("/")) and "." in shown
    is_wanted = page.links and address.startswith(("http://", "https://")) and not is_shown
    if is_wanted and len(page.pieces) > before and link.find(".//pre") is None:
        page.pieces[before + 1] = f"[{page.pieces[before + 1]}"
        page.pieces[-1] += f"]({address.translate(_URL_ESCAPES)})"


def _data_rows(table: etree._Element) -> list[list[etree._Element]]:
    """None of a table that only lays out a page, as those in mail do."""
    if next(table.iterdescendants("table", "pre", "blockquote", "caption"), None) is not None:
        return []
    rows = [cells for row in table.iter("tr") if (cells := list(row.iter("td", "th")))]
    is_all = len("".join(_all_text(table).split())) == sum(
        len("".join(_all_text(cell).split())) for cells in rows for cell in cells
    )
    return rows if is_all and len(rows) > 1 and len(rows[0]) > 1 else []


def _write_table(rows: list[list[etree._Element]], page: _Page, depth: int) -> None:
    def text(cell: etree._Element) -> str:
        own = _Page(page.links)
        _write_inside(cell, own, depth + 2)
        return _SPACES.sub(" ", "".join(own.pieces)).replace("|", r"\|")

    texts = [list(map(text, cells)) for cells in rows]
    texts.insert(1, ["---"] * len(rows[0]))
    page.put_lines([f"| {' | '.join(cells)} |" for cells in texts])


def _write_code(code: str, page: _Page, block: bool) -> None:
    if not code.strip():
        return
    longest = max(map(len, _BACKTICKS.findall(code)), default=0)
    if block:
        fence = "`" * max(3, longest + 1)
        page.put_lines([fence, *code.strip("\r\n").split("\n"), fence])
    else:
        fence, pad = "`" * (longest + 1), " " if longest else ""
        page.flow(f"{fence}{pad}{code}{pad}{fence}")


def _parent_tag(element: etree._Element) -> str | None:
    parent = element.getparent()
    return None if parent is None else parent.tag


def _all_text(element: etree._Element) -> str:
    return "".join(map(str, element.itertext()))
