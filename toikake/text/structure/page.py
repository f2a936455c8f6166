"""What the finders share. Each reads a page: the text, with the blocks found so far inked over."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

Kind = Literal["prose", "quote", "code", "form", "signature"]

# Noncharacters, which Unicode keeps for a program's own use.
INK: dict[Kind, str] = {
    "quote": "\ufdd0",
    "code": "\ufdd1",
    "form": "\ufdd2",
    "signature": "\ufdd3",
}
INKS = "".join(INK.values())
SPACE = r"[^\S\n]*+"

_INKABLE = re.compile(f"[^\n{INKS}]+")
_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_QUOTED = re.compile(r'"[^"\n]{0,200}"|「[^「」\n]{0,200}」|`[^`\n]{0,200}`')
_FIRST_PERSON = re.compile(r"(?<![\w/.\[(-])(?:I|I['’](?:m|ve|d|ll)|[Mm]y|me)(?=[ ,.?!]|$)(?! =)")
_JAPANESE_VOICE = re.compile(
    "教えて|ご教[示授]|でしょうか|ですか|のですが|んですが|と(?:表示|出[てまる]|な[りっる]|いう)|私"
)


class Block(NamedTuple):
    start: int
    end: int
    kind: Kind


class Line(NamedTuple):
    """One that is not blank, without the space around it."""

    start: int
    end: int
    text: str

    @property
    def is_inked(self) -> bool:
        return self.text[0] in INKS


def lines_of(page: str, start: int = 0) -> Iterator[Line]:
    return (Line(*match.span(), match[0]) for match in _LINE.finditer(page, start))


def at_line_starts(pattern: re.Pattern[str], page: str) -> Iterator[re.Match[str]]:
    """`finditer` for a pattern that opens with `^`, without trying it at every character."""
    start = 0
    while True:
        if match := pattern.match(page, start):
            yield match
            if page[match.end() - 1] == "\n":
                start = match.end()
                continue
        if not (start := page.find("\n", match.end() if match else start) + 1):
            return


def inked(page: str, blocks: Iterable[Block]) -> str:
    """Line breaks stay, and so does earlier ink."""
    parts: list[str] = []
    done = 0
    for start, end, kind in sorted(blocks):
        if end > (start := max(start, done)):
            parts += page[done:start], _ink_over(page[start:end], INK[kind])
            done = end
    return "".join([*parts, page[done:]]) if parts else page


def _ink_over(text: str, ink: str) -> str:
    return _INKABLE.sub(lambda run: ink * len(run[0]), text)


def has_personal_voice(text: str) -> bool:
    """Whether a person speaks of their own affairs, as programs, forms and footers do not."""
    text = _QUOTED.sub("", text)
    return bool(_FIRST_PERSON.search(text) or _JAPANESE_VOICE.search(text))
