from concurrent.futures import ThreadPoolExecutor

import pytest

from toikake.text import identifier
from toikake.text.asking import asks
from toikake.text.language import detect_language
from toikake.text.normal import folded, offsets_before_widening, plain, widen_kana
from toikake.text.words import Morpheme, morphemes, rough_japanese_forms, split_words


def test_normal_forms():
    assert folded(" Ｐartly\u3000 ｺﾚｸﾄ ") == "partly コレクト"
    assert plain("ｶﾞｽは  何㎏？！") == "ガスは 何kg"
    assert plain("Is LS -L on Wi-Fi?") == "is ls -L on wi-fi"
    assert plain("ls －Ｌとは？") == "ls -Lとは"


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


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        ("Python regex multiline replace performance", "en"),
        ("Wie bekomme ich den Kalk aus dem Wasserkocher?", "de"),
        ("Как убрать накипь из чайника?", "ru"),
        ("¿Cómo quito la cal del hervidor? How do I get the scale out of my kettle?", "en"),
        ("就職活動面接服装相談", "ja"),
    ],
)
def test_languages_without_plain_signs(text, lang):
    assert detect_language("", text) == lang


def test_widening_keeps_track_of_offsets():
    text = "ｶﾞｽ㎏ｱﾞ"
    assert widen_kana(text) == "ガス㎏ア\u3099"
    assert offsets_before_widening(text) == [0, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("ケトルの水垢はどうすれば取れますか?", "ケトル の 水垢 は どう すれば 取 れ ますか ?"),
        ("wifiが 24時間切れるのはなぜでしょうか", "wifi が 24 時間 切 れ る の は なぜ でしょうか"),
        ("確定申告書", "確定 申告 書"),
    ],
)
def test_rough_words(text, forms):
    assert rough_japanese_forms(text) == forms.split()


def test_the_language_identifier_is_the_same_from_its_cache_and_without_one(tmp_path, monkeypatch):
    def ranked(cache):
        monkeypatch.setenv("TOIKAKE_CACHE", str(cache))
        return identifier._identifier.__wrapped__().rank("Wie entkalke ich einen Wasserkocher?")

    (tmp_path / "file").touch()
    unpacked = ranked(tmp_path / "cache")
    assert unpacked[0][0] == "de"
    assert ranked(tmp_path / "file" / "cache") == unpacked
    monkeypatch.delattr(identifier.LanguageIdentifier, "from_model_file")
    assert ranked(tmp_path / "cache") == unpacked
