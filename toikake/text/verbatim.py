"""Hiding code, formulas and URLs, whose marks end nothing and ask nothing."""

import re

from toikake.core.segments import Span

# Each hidden character becomes one of these, so that offsets hold.
HIDDEN_CODE, HIDDEN_URL = "\ufffc", "\ufffb"

_FENCE = re.compile(r"^[ \t]*(`{3,}|~{3,})[\w+#. -]*(?=\r?$)", re.MULTILINE)
# Every repetition is bounded or stops at its own opening mark, which keeps the scan linear.
_INLINE = re.compile(
    r"""
      (?P<url>(?:https?://|www\.)[!#-'*-;=?-~]*[\w/=#&%+-]
              (?:\([\w%,.-]{1,80}\))?)
    | (?<!`)(?P<ticks>`{1,3})(?!`)[^`\n]+(?:`[^`\n]+){0,4}?(?P=ticks)(?!`)
    | \$\$(?:[^$]|\$(?!\$)){1,4000}\$\$
    | \\begin\{(?P<environment>[a-z]+\*?)\}(?:(?!\\begin\{(?P=environment)\}).){0,4000}?
      \\end\{(?P=environment)\}
    | \\\((?:[^\\\n]|\\[^()])+\\\)
    | \\\[(?:[^\\]|\\[^][]|\\\[\d)+\\\]
    # "$5 or $10?" and "5$? or 6$" are prices.
    | (?<![\w$\\])\$(?:(?=[^$\n]*[\\^_=])[^$\n]+|[^\s$](?:[^$\n]{0,60}[^\s$])?)\$(?![\d$])
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_HIDDEN = re.compile(f"{HIDDEN_CODE}+|({HIDDEN_URL})+")
_LETTER = re.compile(r"[^\W_]")


def hide_verbatim(text: str) -> str:
    """The text at its own length, with fenced code and the inline parts hidden."""
    parts, done = [], 0
    for start, end in fenced_code(text):
        parts += [hide_inline(text[done:start]), HIDDEN_CODE * (end - start)]
        done = end
    return "".join([*parts, hide_inline(text[done:])])


def readable(hidden: str) -> str:
    """Hidden text as the models read it: one short word for each hidden part."""
    if HIDDEN_CODE not in hidden and HIDDEN_URL not in hidden:
        return hidden
    return _HIDDEN.sub(lambda match: "URL" if match[1] else "X", hidden)


def has_words(hidden: str) -> bool:
    return _LETTER.search(hidden) is not None


def hide_inline(text: str) -> str:
    if not ("://" in text or "www." in text or "`" in text or "$" in text or "\\" in text):
        return text
    return _INLINE.sub(lambda m: (HIDDEN_URL if m["url"] else HIDDEN_CODE) * len(m[0]), text)


def fenced_code(text: str) -> list[Span]:
    """Unlike Markdown's, an unclosed fence holds nothing, or it would hide the question."""
    if "```" not in text and "~~~" not in text:
        return []
    blocks, opening = [], None
    for fence in _FENCE.finditer(text):
        if opening is None:
            # A row of tildes is as often an ornament, so it needs a language after it.
            if fence[1][0] == "`" or fence[0].strip("~ \t"):
                opening = fence
        elif fence[1].startswith(opening[1]) and fence[0].strip() == fence[1]:
            blocks.append((opening.start(1), fence.end(1)))
            opening = None
    return blocks
