"""The peers of dump_speed.py. Each reads the same file and writes a line for each post."""

import gzip
import json
import sys
from pathlib import Path


def pysbd_splitter():
    import pysbd

    return pysbd.Segmenter(language="ja", clean=False).segment


def spacy_splitter():
    # spaCy imports PyTorch if it is installed, which would add seconds that are not spaCy's own.
    sys.modules["torch"] = None
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    return lambda text: [sentence.text for sentence in nlp(text).sents]


def stock_classifier():
    from transformers import pipeline

    from toikake.encoder.hub import DEFAULT_BACKBONE

    split = pysbd_splitter()
    classify = pipeline("text-classification", DEFAULT_BACKBONE, device="cpu")
    return lambda text: classify(sentences, truncation=True) if (sentences := split(text)) else []


PEERS = {"pysbd": pysbd_splitter, "spacy": spacy_splitter, "transformers": stock_classifier}

if __name__ == "__main__":
    name, posts, output = sys.argv[1:]
    work = PEERS[name]()
    with (
        gzip.open(posts, "rt", encoding="utf-8") as lines,
        Path(output).open("w", encoding="utf-8") as file,
    ):
        for post in map(json.loads, lines):
            results = [work(post[field]) for field in ("title", "body") if post.get(field)]
            print(json.dumps({**post, "results": results}, ensure_ascii=False), file=file)
