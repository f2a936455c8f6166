import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toikake.segmenter.model.sentences import load_splitter
from toikake.tipqa.model.outline import outline_of
from toikake.tipqa.model.whole import Widener

SPLITTER = load_splitter()
CODE = "```\nitems[::-1]\n\nprint(items)\n```"
TABLE = "| Plan | Size |\n| --- | --- |\n| Free | 2 GB |\n| Plus | 9 GB |"


def widened(text, picked, asked=""):
    outline, at = outline_of(text, SPLITTER, asked), text.index(picked)
    sentence = next(span for span in outline.sentences if span[1] > at)
    return text[slice(*Widener(outline, asked).widen(sentence))]


# The whole answer is in «», and the sentence that the reader picked has the word.
@pytest.mark.parametrize(
    ("marked", "word"),
    [
        ("Hi!\n«Do this:\n1. Unplug it.\n2. Wait a minute.\n3. Plug it in.»\nGood luck.", "Wait"),
        ("Hi!\n«Do this:\n\n1. Unplug it.\n\n2. Plug it in. It beeps.»\n\nGood luck.", "Do this"),
        ("Poor you.\n«1) Unplug it.\n2) Plug it in.»\nGood luck.", "Unplug"),
        ("«Yes, if you:\n- cover it\n- label it»\nCheers!", "Yes"),
        ("«1. Dry\n\n> It is crisp.\n\n2. Sweet\n\n> It is soft.»\n\nCheers.", "crisp"),
        ("«1. Open it.\n\nUse a key.\n\n2. Close it.\n\nPush hard.»\n\nCheers.", "Open"),
        ("«Steps:\n1. Open it.\n1. Close it.»\nBye now.", "Open"),
        ("«Step 1: Open it.\nTake care.\nStep 2: Close it.»\nBye now.", "Open"),
        (
            "«Do so:\n\n1. Install it.\n2. Run:\n   ```\n   go\n   ```»\n\nWindows differs.",
            "Install",
        ),
        (
            "Easy. «First, scrub it. Next, oil it. Use little. Finally, bake it.» Mine is old.",
            "oil",
        ),
        (
            "こんにちは。\n«手順は次のとおりです。\n①水を入れる\n②沸かす\n③すすぐ»\n以上です。",
            "沸かす",
        ),
        ("こんにちは。«①水を入れます。②沸かします。③すすぎます。»\n頑張って。", "水を"),
        ("こんにちは。\n«１．外します。\n２．貼ります。\n３．戻します。»\n簡単です。", "貼り"),
        ("«（1）電話する\n（2）券を買う»\n以上です。", "電話"),
        ("«以下を試してください。\n・換気する\n・シートを貼る»\n私は毎朝やります。", "以下"),
        ("簡単です。«まず研ぎます。次に浸します。最後に炊きます。»おいしいですよ。", "浸し"),
        (f"Hello.\n\n«Use a slice.\n\n{CODE}»\n\nIt is old.", "slice"),
        (f"Hello.\n\n«Use a slice.\n\n{CODE}»\n\nIt is old.", "items"),
        (f"«Use a slice. It copies. For example:\n\n{CODE}»\n\nIt is old.", "slice"),
        (f"«Run:\n\n{CODE}\n\nand then:\n\n{CODE}»\n\nIt is old.", "Run"),
        (f"«スライスを使います。\n{CODE}»\n参考まで。", "スライス"),
        (f"Hi.\n\n«The limits differ by plan.\n\n{TABLE}»\n\nAnything else?", "limits"),
        (f"Hi.\n\n«Here are the limits:\n\n{TABLE}»\n\nAnything else?", "Plus"),
        ("«公式の説明が分かりやすいです。\nhttps://example.com/help»\n頑張って。", "公式"),
        ("«The manual says:\n\n> Hold the button. Wait for the light.»\n\nIt worked.", "manual"),
        ("«Like so:\n\nBoil it.»\n\nCheers!", "Like"),
        ("«Boil it.»\n- a friend", "Boil"),
        ("«It costs 1.5 euros.» Mine was 2.5 euros.", "costs"),
        (f"«It is harmless.»\n\nMy own script is unrelated.\n\n{CODE}", "harmless"),
        ("«Boil it.» Then again, I never do.", "Boil"),
    ],
)
def test_an_answer_is_whole(marked, word):
    assert widened(re.sub("[«»]", "", marked), word) == re.search("«(.*)»", marked, re.S)[1]


@pytest.mark.parametrize(
    "asked", ["①何時に開きますか？\n②駐車場はありますか？", "②駐車場はありますか？"]
)
def test_numbers_that_follow_the_askers_part_the_answers(asked):
    assert (
        widened("①9時に開きます。\n②裏に10台分あります。", "裏に", asked) == "②裏に10台分あります。"
    )


@pytest.mark.parametrize(
    ("reply", "barred"),
    [
        ("＞白い塊はどうすれば取れますか？\n酢で取れます。", "＞白い塊はどうすれば取れますか？"),
        ("＞ケトルに白い塊が付きました\n酢で取れます。", "＞ケトルに白い塊が付きました"),
        ("白い塊はどうすれば取れますか？\n酢で取れます。", "白い塊はどうすれば取れますか？"),
        ("説明書には\n＞クエン酸で洗浄してください。\nとあります。", ""),
        ("Use vinegar.\n\nSent from my iPhone", "Sent from my iPhone"),
    ],
)
def test_the_askers_words_and_signatures_are_barred_but_a_manual_is_not(reply, barred):
    outline = outline_of(
        reply, SPLITTER, "ケトルに白い塊が付きました。白い塊はどうすれば取れますか？"
    )
    assert "".join(reply[start:end] for start, end in sorted(outline.barred)) == barred


PIECES = [
    "1. a",
    "2. b",
    "- c",
    "①",
    "②",
    "> q?",
    "＞d",
    "```",
    "| a |",
    "Do:",
    "First x.",
    "Then y.",
]


@given(st.lists(st.sampled_from([*PIECES, "\n", "\n\n", "\r\n", " ", "。", "--"]), max_size=25))
def test_widening_keeps_the_sentence_and_takes_no_barred_one(pieces):
    outline = outline_of("".join(pieces), SPLITTER)
    for sentence in set(outline.sentences) - outline.barred:
        start, end = Widener(outline, "").widen(sentence)
        assert start <= sentence[0] < sentence[1] <= end
        assert outline.barred.isdisjoint(outline.within((start, end)))
