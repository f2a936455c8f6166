import subprocess
import sys

import pytest
import spacy
from spacy import displacy
from spacy.tokens import Doc

import toikake

ENGLISH = "My kettle 😢 is furred. How do I descale a kettle? Why does limescale form? Thanks!"
JAPANESE = (
    "ケトルに白い塊が付きました😢ケトルの水垢はどうすれば取れますか？体に害はありますか？以上です。"
)


def pipeline(language="en", **config):
    nlp = spacy.blank(language)
    nlp.add_pipe("toikake", config=config)
    return nlp


@pytest.mark.parametrize(("language", "text"), [("en", ENGLISH), ("xx", JAPANESE)])
def test_spans_are_exactly_the_segments(language, text):
    doc, segments = pipeline(language)(text), toikake.segment(text).segments
    assert len(segments) == 2
    assert doc.text == text
    assert [
        (s.start_char, s.end_char, s.label_, s._.category, s._.score, s._.core, s._.repeats)
        for s in doc.spans["questions"]
    ] == [(s.start, s.end, s.type, s.category, s.score, s.core_text, s.repeats) for s in segments]


def test_splitting_tokens_leaves_sentences_to_later_components():
    nlp = pipeline("xx", fast=True)
    assert not nlp(JAPANESE).has_annotation("SENT_START")
    nlp.add_pipe("sentencizer")
    assert len(list(nlp(f"Hello there. Fine. {JAPANESE}").sents)) >= 3


def test_displacy_draws_the_spans():
    html = displacy.render(pipeline(fast=True)(ENGLISH), "span", options={"spans_key": "questions"})
    assert "how-to" in html
    assert "reason" in html


def test_a_saved_pipeline_and_doc_keep_everything(tmp_path):
    pipeline(fast=True, spans_key="sc").to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    empty, doc = nlp.pipe(["", ENGLISH])
    restored = Doc(nlp.vocab).from_bytes(doc.to_bytes())
    assert len(empty.spans["sc"]) == 0
    assert [(s.label_, s._.category, s._.core) for s in restored.spans["sc"]] == [
        ("how-to", None, "How do I descale a kettle?"),
        ("reason", None, "Why does limescale form?"),
    ]


def test_the_entry_point_needs_no_import_and_loads_no_model():
    program = (
        "import sys; sys.modules['torch'] = None\n"  # spaCy would take seconds to import it
        "import spacy; spacy.blank('en').add_pipe('toikake')\n"
        "print('toikake.segmenter.model.pipeline' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
