"""The stock tools, with their defaults. Each reads the same file of posts as toikake does."""

import json
import sys
from pathlib import Path

STOCK_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def pysbd(texts):
    from pysbd import Segmenter

    return map(Segmenter(language="ja", clean=False).segment, texts)


def sentencizer(texts):
    # spaCy imports PyTorch if it is installed, which would add seconds that are not spaCy's own.
    sys.modules["torch"] = None
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    return ([sentence.text for sentence in doc.sents] for doc in nlp.pipe(texts))


def encode(texts):
    from sentence_transformers import SentenceTransformer

    return [SentenceTransformer(STOCK_MODEL, device="cpu").encode(texts).shape]


def mining(texts):
    from sentence_transformers import SentenceTransformer, util

    return util.paraphrase_mining(SentenceTransformer(STOCK_MODEL, device="cpu"), texts)


if __name__ == "__main__":
    name, posts, output = sys.argv[1:]
    records = map(json.loads, Path(posts).read_bytes().splitlines())
    texts = [f"{record.get('title', '')}\n{record['body']}".strip() for record in records]
    tool = {tool.__name__: tool for tool in (pysbd, sentencizer, encode, mining)}[name]
    with Path(output).open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(result, ensure_ascii=False) + "\n" for result in tool(texts))
