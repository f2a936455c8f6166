"""The ordinary names of each field, as headings or keys."""

import re
from functools import lru_cache

from toikake.text.normal import folded

# Best first, as `bare` spells them.
_QUESTION = "question questiontext 質問 質問文 質問内容 questions query"
_TITLE = "title questiontitle subject タイトル 件名 題名 質問タイトル 表題"
_BODY = (
    "body questionbody 本文 質問本文 text content questioncontent 内容 selftext details detail "
    "description message post 詳細 テキスト 投稿 投稿内容 お問い合わせ内容 問い合わせ内容"
)
_REPLY = "answer reply answertext 回答 回答文 回答本文 回答内容 返信"
_BEST = "bestanswer acceptedanswer ベストアンサー"
_NAMES = {
    "id": (
        "id questionid postid qid 質問id 質問番号 answerid replyid 回答id 回答番号 番号 no "
        "issuekey issueid 課題キー"
    ),
    "title": _TITLE,
    "body": f"{_BODY} {_QUESTION} 説明",
    "topic": "topic category categorypath カテゴリ カテゴリー トピック 分類",
    "replies": f"replies answers {_BEST} {_REPLY}",
    "question": f"{_QUESTION} text {_TITLE} {_BODY}",
    "reference": "reference question1 質問1 参照 a",
    "input": "input question2 質問2 入力 b",
    "relation": "relation relationtype label isduplicate duplicate class gold 関係 ラベル 重複",
    # of a table of replies
    "post": "post postid questionid parentid qid 質問id 質問番号",
    "text": f"text {_REPLY} body 本文 content 内容 comment コメント",
    "accepted": f"accepted isaccepted best isbest {_BEST} ベストアンサーフラグ",
    # what a site knows
    "votes": "votes votecount upvotes upvotecount likes likecount いいね数 投票数",
    "views": "views viewcount 閲覧数",
    "created": (
        "created createdat createdutc creationdate createddate postedat date "
        "作成日時 作成日 投稿日時 投稿日 受付日時 受付日 日時 日付"
    ),
    "url": "url htmlurl link permalink リンク",
    # names that count only beside others
    "asking": _QUESTION,
    "best": _BEST,
    "summary": "summary 要約",
    "description": "description 説明",
    "comments": "comments comment コメント",
    "reporter": "reporterid reporter 報告者id 報告者",
}
_MARKS = re.compile(r'[\s"_.:*\ufeff\u200b-]')
_NUMBERING = re.compile(r"\d*(\(\d+\))?$")


@lru_cache(maxsize=64)
def names_of(field: str) -> tuple[str, ...]:
    return tuple(_NAMES.get(field, field).split())


@lru_cache(maxsize=1024)
def bare(heading: str) -> str:
    """The same whatever its case, width, spaces and underscores."""
    return _MARKS.sub("", folded(heading))


@lru_cache(maxsize=1024)
def is_one_of(heading: str, field: str) -> bool:
    """Also with a number after it, as in `Answer 2` or a heading that a table repeats."""
    return len(heading) < 100 and _NUMBERING.sub("", bare(heading)) in names_of(field)
