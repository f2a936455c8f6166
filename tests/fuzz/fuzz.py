"""Fuzz the readers or the sentence splitter with atheris (the `fuzz` extra).

python tests/fuzz/fuzz.py readers|sentences [-max_total_time=60 and other libFuzzer options]
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["toikake"]):
    from toikake.core.errors import InputError, RecordError
    from toikake.core.post import as_post, post_fields
    from toikake.core.records import Record
    from toikake.corpora.reading import read_records
    from toikake.corpora.shapes import POST_COLUMNS, Shape
    from toikake.corpora.writing import Writer
    from toikake.segmenter.model.sentences import load_splitter

# An input's first byte chooses the file's name.
NAMES = ["p.jsonl", "p.json", "p.csv", "p.tsv", "p.xml", "p.txt", "p", "p.label", "p.mbox"]
SEEDS = {
    "readers": [
        '\0{"id": 1, "title": "a", "body": "b", "replies": [{"text": "c"}]}\n{"question": "d"}\n',
        '\0{"subreddit": "a", "selftext": "&amp;", "title": "b"}\n{"kind": "t3", "data": {}}',
        '\1{"items": [{"body": "a"}, {"body": "b", "answers": ["c"]}]} [{"body": 1}, 2]',
        '\1{"post_stream": {"posts": [{"cooked": "<ul><li><pre>a</pre><code>`</code><br><img>"}]}}',
        '\2一覧\nid,本文,回答\n1,"a\nb",c\n',
        "\3OLQ-1\t1\t2\ta\tb\tc\td\t1\t1\te\tf\tg\n",
        '\4<posts><!-- a --><row Id="1" PostTypeId="1" Tags="|a|" Body="&lt;p>&#x0E;" />'
        '<row Id="2" PostTypeId="2" ParentId="1" /></posts>',
        "\4<ystfeed><document><subject>a</subject><content><![CDATA[b]]></content></document></ystfeed>",
        "\5a?\r\nb",
        '\1[{"number": 1, "title": "a", "comments": {"nodes": [{"body": "b"}], "totalCount": 2}}]',
        "\2id,title,body,topic,index,core,answer.text,replies,extra\n1,a,'-b,,0,[0],c,d,{}\n",
        "\10From a Mon Jan  1 00:00:00 2024\nSubject: =?utf-8?B?YQ==?=\nMessage-ID: <a>\n"
        "References: <b>\nContent-Type: text/plain; charset=iso-2022-jp; format=flowed\n\na \nb\n",
    ],
    "sentences": [
        "困ってます😢直せますか\n「君の名は。」は何分？(^_^;)（笑） https://example.com/?a=1",
        "Mr. X said “no.” Why?\n1. `a?` $b?$\n\n```\nc?\n```\n- e.g. this... :)",
    ],
}


def readers(folder):
    writers = [Writer(Shape(POST_COLUMNS), format) for format in ("jsonl", "csv", "parquet")]

    def check(data):
        path = folder / NAMES[data[0] % len(NAMES) if data else 0]
        path.write_bytes(data[1:])
        with suppress(InputError):
            for item in read_records(path):
                for writer in writers if isinstance(item, Record) else ():
                    with suppress(RecordError):
                        writer.encode(post_fields(as_post(item.fields))).decode()

    return check


def sentences(folder):
    splitter = load_splitter()

    def check(data):
        text = data.decode(errors="replace")
        for lang in ("ja", "en"):
            pieces = [text[start:end] for start, end in splitter.split(text, lang)]
            assert all(map(str.strip, pieces))
            assert "".join("".join(pieces).split()) == "".join(text.split())

    return check


if __name__ == "__main__":
    _, target, *options = sys.argv
    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(scratch, "corpus")
        corpus.mkdir()
        for number, seed in enumerate(SEEDS[target]):
            (corpus / str(number)).write_bytes(seed.encode())
        check = {"readers": readers, "sentences": sentences}[target](Path(scratch))
        atheris.Setup([sys.argv[0], str(corpus), "-timeout=10", *options], check)
        atheris.Fuzz()
