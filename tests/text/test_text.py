from concurrent.futures import ThreadPoolExecutor

import pytest

from toikake.text.asking import asks
from toikake.text.normal import folded, plain
from toikake.text.words import Morpheme, morphemes, split_words


def test_normal_forms():
    assert folded(" Ｐartly\u3000 ｺﾚｸﾄ ") == "partly コレクト"
    assert plain("ｶﾞｽは  何㎏？！") == "ガスは 何kg"


@pytest.mark.parametrize(
    ("sentence", "lang", "expected"),
    [
        ("これは直せますか", "ja", True),
        ("直せる？", "ja", True),
        ("高いですから買いません。", "ja", False),
        ("how do I reset it", "en", True),
        ("It broke?", "en", True),
        ("However, it broke.", "en", False),
    ],
)
def test_the_form_of_a_question(sentence, lang, expected):
    assert asks(sentence, lang) is expected


def test_morphemes_have_lemmas_unless_unknown():
    assert morphemes("ネコが\0xqzt") == [
        Morpheme("ネコ", "猫", "名詞", "普通名詞"),
        Morpheme("が", "が", "助詞", "格助詞"),
        Morpheme("xqzt", "", "名詞", "固有名詞"),
    ]
    assert morphemes(" ") == []


def test_threads_do_not_mix_their_words():
    texts = [f"{number}匹の{pet}を飼えますか" * 20 for number in range(100) for pet in "猫犬"]

    def analyse(text):
        return morphemes(text), split_words(text, "ja")

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(analyse, texts)) == list(map(analyse, texts))
