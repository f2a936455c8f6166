"""Code, stack traces and logs that are pasted with no fence."""

import re
from collections.abc import Iterator

from toikake.text.structure.page import Block, Line, has_personal_voice, lines_of

_LEVEL = "(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|ERR!?|FATAL|CRITICAL|SEVERE)"
_CHOICE = r"[\[(](?:[yY](?:es|ES)?(?:/|\ or\ |,)[nN][oO]?|[nN]/[yY]|はい/いいえ)[^\n)]{0,24}[\])]"
# Whatever else these lines say, a program wrote them.
_SURE = rf"""
      \[?\d{{4}}[-/]\d\d[-/]\d\d[T\ ]\d\d:\d\d:\d\d | \[?\d\d:\d\d:\d\d[\].,\ ].{{12}}
    | \[\ *\d+\.\d{{3,}}\]
    | [A-Z][a-z]{{2}}\ +\d\d?\ \d\d:\d\d:\d\d | \[{_LEVEL}\ ?\]
    | {_LEVEL}(?:\ +\[|\ \ |:\w+:)
    | npm\ (?:ERR!|WARN|error|warn)\  | Traceback\ \(most | File\ "[^"\n]+",\ line\ \d
    | at\ [\w$.<>/\[\]\ ]{{1,200}}\(.*(?::\d+|Source|Method)\) | at\ \S+:\d+ | Caused\ by:
    | \#\d+\ +0x | \.\.\.\ \d+\ more | [\w.-]{{1,40}}@[\w.-]{{1,40}}[:\ ]\S{{0,80}}[$\#%]\s
    | (?:PS\ )?[A-Z]:\\[^>\n]{{0,120}}> | (?:mysql|sqlite|irb\S*)>\  | \$\ [a-z./]
    | (?=.*\(|.*\[).{{0,200}}{_CHOICE}[\ ?:]*(?:[yYnN]\w{{0,2}}|Abort\.)?$
"""
# These, an author may also run on into a question.
_LIKELY = rf"""
      (?:Uncaught\ |Unhandled\ )?[\w.$:]{{0,120}}(?:Error|Exception|Warning)(?:\ \[\w+\])?(?::\ |$)
    | Exception\ in\ thread | {_LEVEL}\b[:\ ] | [EW]:\  | [VDIWE]/\w+\ *[:(]
    | (?:[\w./-]{{1,60}}:\ )?(?i:error|fatal(?:\ error)?|warning|panic|hint|usage|エラー|警告)
      (?:\[\w+\]|\ [A-Z]*\d+(?:\ \(\w+\))?)?[:：]
    | (?:note|help|remote|bash|zsh|sh|sudo|ssh|curl|git|docker|make(?:\[\d\])?|rm|cp|mv|psql):\s
    | [a-z][\w.-]{{1,30}}:\ \[[a-z]+\]\s
    | [\w./\\-]{{1,200}}\.\w{{1,5}}(?::\d+|\(\d+(?:,\d+)?\)):
    | (?:Cannot|Could\ not|Unable\ to|Failed\ to)\ .*(?:://|\ /\w|:\ )
    | (?:import\ [\w.{{*]+(?:\ as\ \w+|.*\ from\ \S+)?;?|from\ [\w.]+\ import\ .*)$
    | \#include\ ?[<"]
    | (?:def|class|elif|except|for|while|if|with)\ (?=.*[(\[=_.]).*[\w)\]'"]:$(?<![a-z]{{2}}:)
    | (?:const|let|var|val)\ \w+(?::\ \S+)?\ = | (?:Dim|Set)\ \w+\ (?:As|=)\s
    | End\ (?:Sub|If|With)\b
    | (?:Private\ |Public\ )?(?:Sub|Function)\ \w+\( | (?:MsgBox|echo|puts|print|printf)\ ["']
    | SELECT\ .*(?:FROM|,|\*) | (?:FROM|WHERE|UPDATE|INSERT\ INTO|DELETE\ FROM|ORDER\ BY)\ [a-z_]
    | [A-Za-z_$][\w.$>\[\]'"-]{{1,80}}\ [-+:]?=\ (?:\S+$|.*[(\["'_]|.*\ \?\ .*\ :\ )
    | (?:return\ |await\ )?[A-Za-z_$][\w.$:>-]{{1,80}}\(.*\);?$
    | (?=.*;)(?![A-Za-z]+(?:\ [a-z]+){{4}})(?=.*[=(]).*[\w)\]"'];\s*(?://.*)?$
    | (?=.*\{{).*[\w)=>]\ ?\{{$ | [}}\])]++[;,]?$
    | <(?!(?:p|li|h\d|div|b|em|strong)>)[?!/]?[a-zA-Z][^\n]*>$ | "[\w-]+":\ ?\S | //\ | /\*
"""
_CODE_LINE = re.compile(f"(?P<sure>{_SURE})|{_LIKELY}", re.VERBOSE | re.ASCII)
# A search is several times as fast if every branch opens with a plain character.
_SIGN = re.compile(
    r":|;|=|>|\{|\}|\$|\"|#|/|\((?<=[a-z]\()|ERR|WARN|import |エラー：|警告：|Sub|SELECT"
)
_STRING = re.compile(r"""'[^'\n]{0,200}'|"[^"\n]{0,200}"|\s(?://|\#).*""")
_ASKS_PEOPLE = re.compile(
    r"(?i:\b(?:any(?:one|body| ideas?| help)|some(?:one|body)|how (?:to|do|can)|please help"
    r"|what (?:does|is|causes)|why (?:is|does|do)|is (?:this|that|there))\b)"
    r"|\b(?:What|Which|How|Why|Where|When|Should|Can) [^.?]*+\?"
    r"|[はがをのにるいか][?？]|です|ください"
)
_PROGRAM_ASKS = re.compile(
    r"Did you (?:mean|forget|intend|run|install)|Do you (?:want|wish|need)|Would you like"
    r"|Are you (?:sure|root|missing)|Is (?:the|another) .{1,40} (?:running|installed|using)"
    r"|Have you installed|Perhaps you|Maybe you|Continue\?|Proceed\?|Overwrite\b"
    r"|(?:続行|上書き|削除|続け|終了)し?ますか|よろしいですか"
)
_INTRODUCES = re.compile(
    r"\b(?:prints?|says|shows|outputs?|errors?|logs?|asks|prompts?|message|see|get)\b[^.?\n]{0,30}:$",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"(?:[A-Za-z'’,]+ ){2}[A-Za-z'’]+.*[.?!:]$|[ぁ-ん]|[?？]$")
_LONGEST_LINE = 500  # characters that are read of each


def bare_code(page: str) -> Iterator[Block]:
    if not _SIGN.search(page):
        return
    lines = list(lines_of(page))
    is_code = list(map(_is_code, lines))
    for index in range(1, len(lines)):
        line, earlier = lines[index], lines[index - 1]
        if is_code[index] or line.is_inked:
            continue
        gap = page[earlier.end : line.start]
        if is_code[index - 1] and gap.count("\n") == 1:
            is_between = any(is_code[index + 1 : index + 2])
            is_code[index] = _goes_on(line.text, is_between, is_indented=gap[-1] in " \t")
        elif earlier.text[-1] == ":" and _INTRODUCES.search(earlier.text[-60:]):
            is_code[index] = bool(_PROGRAM_ASKS.search(line.text)) and not _is_authors(line.text)
    for index in reversed(range(len(lines) - 1)):
        line = lines[index]
        if is_code[index + 1] and line.text[0] == "#" and lines[index + 1].start - line.end < 3:
            is_code[index] = True  # a comment
    yield from (Block(*line[:2], "code") for line, code in zip(lines, is_code, strict=True) if code)


def _is_code(line: Line) -> bool:
    text = line.text[:_LONGEST_LINE]
    match = None if line.is_inked else _CODE_LINE.match(text)
    if not match or text.startswith(("`", "$$", "\\")):
        return False
    if match["sure"]:
        return not (has_personal_voice(text) and text.endswith(("?", "？", "。")))
    return not _is_authors(text)


def _goes_on(text: str, is_between: bool, is_indented: bool) -> bool:
    """Whether a line with no sign of its own belongs to the output just above it."""
    if _PROGRAM_ASKS.search(text) and not _is_authors(text.replace("よろしいですか", "")):
        return True
    if _is_authors(text) or re.search("[ぁ-ん]", _STRING.sub("", text)):
        return False
    if is_indented or (is_between and not text.endswith((":", "?"))):
        return True
    return not _SENTENCE.search(text) and not text.replace(" ", "").isalpha()


def _is_authors(text: str) -> bool:
    if text.startswith(("//", "/*", "# ")):
        return False
    words = _STRING.sub("", text)
    return has_personal_voice(words) or _ASKS_PEOPLE.search(words) is not None
