"""A form's own words: its headings, prompts, tick boxes and placeholders."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from toikake.text.asking import asks, has_question_mark
from toikake.text.normal import normalise
from toikake.text.structure.page import SPACE, Block, has_personal_voice

_NUMBER = r"(?:[QＱ問]?\d{1,2}[.)．）:]|[QＱ][.．:：])"
_PROMPT = re.compile(
    rf"""^{SPACE}(?:
      (?P<heading>(?:\#{{1,6}}|h[1-6]\.)[ 　].{{1,200}}$|.{{1,200}}\n[-=]{{3,}}+{SPACE}$)
    | (?:[-*]\ |{_NUMBER}\ ?)?(?P<bold>(?:\*\*[^*\n]{{1,200}}\*\*|__[^_\n]{{1,200}}__)[:：?]?)
    | (?P<bracket>(?!\[[A-Z]+\])[【［\[＜〈《][^】］\]＞〉》\n]{{2,80}}[】］\]＞〉》][:：]?(?!\())
    | (?P<bullet>[■□◆◇●▼▽◎][^\n:：?？]{{1,60}}+(?:[?？]?[:：]|[?？]|$))
    | (?P<plain>(?:[-*・]\ ?|{_NUMBER}\ ?)?[^\W\d][^\n:：?？。]{{1,90}}+
        (?:[?？](?:\ ?[(（][^\n)）]{{1,60}}[)）])?[:：]?|[:：](?!//)|$))
    )""",
    re.MULTILINE | re.VERBOSE,
)
_SIGN = re.compile(
    r"\n(?:[^\S\n]*+[-#*_=【［\[＜〈《■□◆◇●▼▽◎☐☑☒]|h\d|.{0,90}?[:：](?!//)|.{0,90}?[?？].{0,60}\n.+\n)"
)
_ANSWER = re.compile(r"\s*+(\S.{0,200})")

_ENGLISH_WORDS = """
    a about account actual actually add additional address affected again all already also
    alternative alternatives an and any anything app applicable are area as ask at attach attempted
    background be been before behavior behaviour being below best brief briefly browser browsers bug
    build by can case category change changes check checked checklist clear code command comment
    comments company component concise conduct config configuration confirm consider considered
    console contact context contribute could crash current currently customer d date debug describe
    description desired desktop detail detailed details device did do docs documentation does doing
    duplicate e edition else email encounter encountered enhancement environment error errors etc
    every example existing expect expectation expectations expected experience experiencing explain
    extra facing far feature file fill first fix following for frequency from full further g get go
    goal going got had happen happened happening happens hardware has have having hear help here how
    idea if impact implementation in include info information inquiry install installation installed
    instead involved is issue issues it kind know last latest like link list log logs long many may
    message method minimal minimally mode model more motivation much name need new node note notes
    notice number observe observed occur occurred occurring occurs of often on one open operating
    optional or order os other our out outcome output overview package paste phone plan platform
    please possible pr precisely prerequisites previous priority problem product proposal proposed
    provide pull purchase question questions re read reason regression related release relevant
    report repro reproduce reproducible reproduction request required result results run running
    s same saw screenshot screenshots search searched see seeing seen serial server setup severity
    share short should show site smartphone so software solution solve stack start started step
    steps still subject submit suggested suggestion summary support system take taken tell terms
    that the there this time to today topic trace tried troubleshooting try trying type url us use
    used using ve version versions want was we went were what when where which who why will willing
    with work workaround worked working would wrong you your
"""
_ENGLISH_STOCK = frozenset(_ENGLISH_WORDS.split())
_JAPANESE_WORDS = """
    問い合わせ 問合せ 問合わせ 問い合せ 質問 相談 内容 種別 種類 件名 名前 氏名 会社 住所 電話
    番号 連絡 先 メール アドレス 使い 使用 利用 機種 端末 環境 製品 商品 型番 名 バージョン
    ブラウザ アプリ os 発生 日時 時期 頻度 状況 症状 現象 事象 問題 不具合 バグ エラー メッセージ
    ログ 再現 手順 方法 期待 動作 挙動 結果 実際 概要 詳細 説明 背景 目的 前提 実現 該当 ソース
    コード 試し 確認 補足 情報 他 備考 添付 画像 スクリーンショット 注文 契約 会員 プラン 購入
    希望 要望 提案 機能 解決 対処 対応 困り 起き 起こ 何 表示 操作 教え 記入 入力 具体的 必須
    任意 項目 事項 現在 影響 範囲 毎回 調べ 自分 ツール fw 関連 チェック リスト 客様 下さ 選択
    回答 本文 理由 代替 案 中 時
"""
_JAPANESE_STOCK = re.compile("|".join(sorted(_JAPANESE_WORDS.split(), key=len, reverse=True)))
_JAPANESE_OPENING = re.compile(f"[^一-鿿ァ-ヺ]*+(?:{_JAPANESE_STOCK.pattern})|.*(?:お使い|ご利用)")
_JAPANESE_CONTENT = re.compile("[一-鿿ァ-ヺa-z]+")
_JAPANESE = re.compile("[ぁ-ヺ一-鿿]")
_ASIDE = re.compile(r"\([^()]*\)")
_WORD = re.compile("[a-z]+")
# What only a form asks, since the reader of a post could not know.
_TO_THE_AUTHOR = re.compile(
    r"\b(?:(?:did|have|are|were) you|why do you|do you (?:use|run|have|see|get|want|expect)"
    r"|your|you['’]\w+)\b"
    r"|お使い|ご利用|ご使用|お困り|お試し|ご希望|ご購入|ご記入|お持ち|お客様|試しましたか|いつ(?:頃|ごろ)?から"
)
_TO_FILL_IN = re.compile("ご(?:記入|入力)ください|お書きください|^please (?:describe|enter|fill)")
_FOR_ADVICE = re.compile(
    r"\b(?:how (?:to|can|do|should)|why|is (?:there an?y? \w*\s?way|it possible)|any ?(?:one|body"
    r"|idea))"
    r"|can (?:you|someone) (?!repro)"
    r"|どうすれば|いい[のん]|どうしたら|なぜ|でしょうか|方法は|できますか"
    r"|には[?]|たい\W*$"
)
_ASKED_BY_FORMS = re.compile(
    r"reproduc|can we help|why (?:is this|do you)|what happened|anything else|steps|expected|actual"
    r"|再現|期待|実際|実現|内容"
)

_FILLER = re.compile(
    rf"""^{SPACE}(?:_No\ response_|</?details>(?:\s*+<summary>.*</summary>)?|<summary>.*
      |A\ clear\ and\ concise\ description\ of.*
      |Steps\ to\ reproduce\ the\ behaviou?r:|If\ applicable,\ add\ screenshots.*
      |Add\ any\ other\ context\ .*|Thanks\ for\ taking\ the\ time\ to\ fill.*
      |(?P<box>(?:[-*+]\ \[[ xX]\]|[☐☑☒])\ ?\S.*))""",
    re.MULTILINE | re.VERBOSE,
)
_PLEDGE = re.compile(
    r"\bI(?: have|['’]ve| am| agree| \w+ed| read)\b|existing|\byou\b|しました|読みました|同意"
)


_FORM_OPENS_BY = 150  # characters; one with no marks must be what the post begins with
_MARKS = " \n#*_-=[]【】<>〈〉《》■□◆◇●▼▽◎:"
_NO_LABEL = re.compile("(?<!こ)[ぁ-ん]$|[.,、」]")
_HEADING_NUMBER = re.compile(r"^(?:h\d|q\d*)[.:]")


class _Prompt(NamedTuple):
    start: int
    end: int
    asks: bool
    is_stock: bool  # in the words of any form
    is_own: bool  # only the author would put it so
    is_answered: bool  # a statement follows


def form_parts(page: str) -> Iterator[Block]:
    """A heading is a form's if it has stock words, or stands in a row with some that do."""
    if not _SIGN.search(f"\n{page}"):
        return
    by_style: dict[str | None, list[re.Match[str]]] = defaultdict(list)
    for match in _PROMPT.finditer(page):
        by_style[match.lastgroup].append(match)
    prompts = []
    for style, matches in by_style.items():
        if style != "plain":
            prompts += _of_a_marked_form([_prompt(match, page) for match in matches])
        elif len(matches) > 1 and any(map(_may_open_a_form, matches)):
            prompts += _of_a_plain_form([_prompt(match, page) for match in matches])
    yield from (Block(prompt.start, prompt.end, "form") for prompt in prompts)
    for filler in _FILLER.finditer(page):
        if not filler["box"] or _PLEDGE.search(filler[0]) or (prompts and "?" not in filler[0]):
            yield Block(*filler.span(), "form")


def _may_open_a_form(match: re.Match[str]) -> bool:
    """A quick look, which spares most posts the reading of all their lines."""
    if match.start() > _FORM_OPENS_BY:
        return False
    return not _JAPANESE.search(match[0]) or bool(_JAPANESE_OPENING.match(match[0]))


def _of_a_marked_form(row: list[_Prompt]) -> list[_Prompt]:
    stock = [prompt for prompt in row if prompt.is_stock]
    if len(stock) > 1 or (stock and len(row) > 2):
        return [prompt for prompt in row if not prompt.is_own]
    return stock


def _of_a_plain_form(row: list[_Prompt]) -> list[_Prompt]:
    """Any short line might be a prompt, so this takes more signs."""
    stock = [prompt for prompt in row if prompt.is_stock]
    if not stock or stock[0].start > _FORM_OPENS_BY or not stock[0].is_answered:
        return []
    if len(stock) < 3 and not (len(stock) == 2 and all(prompt.asks for prompt in stock)):
        return []
    between = (prompt for prompt in row if stock[0].start < prompt.start < stock[-1].start)
    return [*stock, *(p for p in between if p.asks and p.is_answered and not p.is_own)]


def _prompt(match: re.Match[str], page: str) -> _Prompt:
    words = _HEADING_NUMBER.sub("", _ASIDE.sub("", normalise(match[0])).strip(_MARKS)).strip()
    lang = "ja" if _JAPANESE.search(words) else "en"
    is_question = asks(words, lang) or _TO_FILL_IN.search(words) is not None
    following = _ANSWER.match(page, match.end())
    is_answered = following is not None and not has_question_mark(following[1])
    is_own = lang == "en" and has_personal_voice(match[0])
    if is_question and not _ASKED_BY_FORMS.search(words):
        is_own = is_own or following is None or bool(_FOR_ADVICE.search(words))
    unusual = _unusual_words(words, lang)
    is_stock = unusual == 0
    if is_question and _TO_THE_AUTHOR.search(words):
        # With no marks around it, "you" is as often anyone.
        is_stock = match.lastgroup != "plain" or unusual <= 2
    elif match.lastgroup == "plain" and not is_question and not match[0].endswith((":", "：")):
        is_stock = is_stock and len(words) < 30 and not _NO_LABEL.search(words)
    return _Prompt(*match.span(), is_question, is_stock and not is_own, is_own, is_answered)


def _unusual_words(words: str, lang: str) -> int:
    """How many are not those of any form. A prompt with no word at all is unusual too."""
    if lang == "en":
        found = set(_WORD.findall(words))
        return len(found - _ENGLISH_STOCK) if any(len(word) > 1 for word in found) else 1
    rest, count = _JAPANESE_STOCK.subn("", words)
    return len(_JAPANESE_CONTENT.findall(rest)) or int(not count)
