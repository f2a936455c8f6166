import pytest
from hypothesis import given
from hypothesis import strategies as st

from toikake.segmenter.model.sentences import load_splitter
from toikake.text.language import detect_language
from toikake.text.verbatim import hide_verbatim, readable
from toikake.text.words import TOPIC, split_words

SPLITTER = load_splitter()
PIECES = [*"。？?!.「」()`$\\ \n\r\u3000\0♭😢aA1あ", "です", "```", "http://a.b/?", "(^^)", "$$"]


def split(text, lang):
    return [text[start:end] for start, end in SPLITTER.split(text, lang)]


@pytest.mark.parametrize(
    "marked",
    [
        "水が漏れます。|直せますか？|急いでいます！",
        "困ってます😢|直せますか",
        "また落ちました（笑）|次はいつ受けられますか",
        "電源が入りません(T_T)|修理に出すべきでしょうか",
        "「君の名は。」は何分？",
        "https://example.com/a?b=1 は安全ですか？",
        "昨日買ったばかりの炊飯器で\nご飯を炊いたところ\n芯が残りました。",
        "炊飯器を買いました\n|おすすめの炊き方はありますか\n|よろしくお願いします",
        "炊飯器を買いました\r\n\r\n|おすすめの炊き方はありますか",
        "炊飯器を買いました　|おすすめの炊き方はありますか",
        "楽譜の♭は何ですか。|♨の意味も知りたいです。",
        "バージョン1.5に上げました。|戻せますか。",
        "案内に（予約は不要です。当日どうぞ。）とあります。|本当ですか。",
        "先日購入したルーターについてですが、夜になると接続がとても不\n"
        "安定になります。|ファームウェアを更新するには、どの画面から操\n作すればよいのでしょうか。",
        "質問は二つです。\n|①予約は必要ですか\n|②駐車場はありますか",
        "○朝の便で着いてその日に帰ることは可能か\n|○泊まるならどのあたりが便利か",
    ],
)
def test_japanese(marked):
    assert split(marked.replace("|", ""), "ja") == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize(
    "marked",
    [
        "It leaks. |Can I fix it? |Thanks!",
        "I asked Dr. Smith about the 3.5 mm jack. |Is it standard?",
        "Can I use another fat, e.g. butter?",
        "I left the dough out of the fridge for the whole of the\nnight and it rose too far.",
        "My bread is flat\n\n|What went wrong",
        "any ideas?\n|and whats a good flour",
        "it broke. |how do i fix it",
        "See https://example.com/faq?id=3.html for more. |Is it right?",
        "I tried this:\n|```\nx = a ? b : c. Why?\n\ny = 1\n```\n|It fails.",
        "Is $a. B? C_1$ defined? |I doubt it.",
        "I have two questions.\n|1. Is it safe?\n|2. Is it legal?",
        "Really!|How do I stop it?|I have tried.",
        "The label (wash cold. Dry flat!) is odd. |Is it right?",
        "It broke.\n|> Is it new? Is it old?\n|No.",
        "It cost $5. |Is it worth $10?",
    ],
)
def test_english(marked):
    assert split(marked.replace("|", ""), "en") == [part.strip() for part in marked.split("|")]


@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text(), st.sampled_from(["ja", "en"]))
def test_sentences_cover_all_that_is_not_blank(text, lang):
    sentences = split(text, lang)
    assert all(sentence and sentence == sentence.strip() for sentence in sentences)
    assert "".join("".join(sentences).split()) == "".join(text.split())


def test_the_text_that_stalls_pysbd():
    text = "It prints this.[" + "123 " * 5_000 + "]"
    assert "".join(split(text, "en")) == text


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("Is `a ? b : c` slow?", "Is X slow?"),
        ("Is ``a ` b?`` slow?", "Is X slow?"),
        ("Why is $$x \\stackrel{?}{=} y$$ false?", "Why is X false?"),
        ("\\begin{align}a?\\end{align} and \\(b?\\)", "X and X"),
        ("Is it at https://example.com/a?", "Is it at URL?"),
        ("Pay 5$? Or 6$?", "Pay 5$? Or 6$?"),
        ("~~~~~\nWhy?\n~~~~~", "~~~~~\nWhy?\n~~~~~"),
    ],
)
def test_verbatim_parts_are_hidden(text, read):
    hidden = hide_verbatim(text)
    assert len(hidden) == len(text)
    assert readable(hidden) == read


def test_words_go_on_after_a_nul():
    assert split_words("前半です\0後半は？", "ja").forms == ["前半", "です", "後半", "は", "?"]


def test_words_of_a_text_that_would_crash_mecab():
    assert "".join(split_words("猫がいる。" * 250_000, "ja").forms) == "猫がいる。" * 250_000


def test_topics_leave_out_the_words_of_asking():
    assert split_words("ケトルを洗う方法は？", "ja").of_kind(TOPIC) == ["ケトル"]
    assert split_words("Any ideas about my kettle?", "en").of_kind(TOPIC) == ["kettle"]


@pytest.mark.parametrize(
    ("title", "body", "lang"),
    [
        ("", "なぜ？", "ja"),
        ("", "確定申告", "ja"),
        ("", "Apple watch買いますか？", "ja"),
        ("", "I was told 「また明日来てください」. Is that a no?", "en"),
        ("", "Is it open?\n\n> 明日は営業していますか。予約は必要でしょうか。", "en"),
        ("", "電腦很慢怎麼辦？", "zh"),
        ("", "Why?", "en"),
        ("", "", "en"),
        ("", "和訳してください。\n" + "The kettle had been boiling for a long time. " * 9, "ja"),
        ("What does すごい mean?", "I keep hearing it in films.", "en"),
        ("", "No idea why it fails ¯\\_(ツ)_/¯", "en"),
        ("", "Best pain au chocolat?", "en"),
        (
            "",
            "Comment est-ce que je peux détartrer ma bouilloire sans utiliser de vinaigre ?",
            "fr",
        ),
        ("", "请问怎样才能去掉水壶里面的水垢？这对身体有害吗？", "zh"),
        ("", "주전자의 물때는 어떻게 없앨 수 있나요?", "ko"),
        ("", "How do I\0 fix \x0e\x85\ufffe it?", "en"),
    ],
)
def test_language(title, body, lang):
    assert detect_language(title, body) == lang


def test_runs_of_emoji_do_not_make_the_patterns_backtrack():
    text = ("あ" + "😢" * 30 + "漢\n") * 300
    assert "".join(split(text, "ja")).count("漢") == 300


def test_a_question_without_its_mark_ends_though_it_fills_a_line():
    lines = [
        "来週、第一志望の会社の最終面接があります。",
        "案内に「私服でお越しください」と\n書いてあったのですが、スーツで行くと失礼でしょうか",
        "それと、お礼のメールはいつまでに送ればいいですか？",
    ]
    text = "\n".join(lines)
    assert [text[start:end] for start, end in load_splitter().split(text, "ja")] == lines
