import json
import subprocess
import sys

import toikake

QUESTION = "電気ケトルの白い塊の取り方を教えてください。"
FIRST_CALLS = """
import json
from concurrent.futures import ThreadPoolExecutor

import toikake
from toikake.segmenter.model import classifier
from toikake.tipqa.model import reader

loaded, load = [], reader.load_transformer

def counting(folder, *rest):
    loaded.append(folder.name)
    return load(folder, *rest)

classifier.load_transformer = reader.load_transformer = counting
post = {"body": "How do I descale a kettle?", "replies": ["Boil vinegar in the kettle."]}
calls = [(toikake.answer, post), (toikake.segment, post), (toikake.classify, post["body"])] * 2
with ThreadPoolExecutor(6) as pool:
    results = list(pool.map(lambda call: call[0](call[1]).to_dict(), calls))
print(json.dumps([sorted(loaded), results]))
"""


def test_six_threads_and_three_verbs_load_each_model_once():
    loaded, results = json.loads(subprocess.check_output([sys.executable, "-c", FIRST_CALLS]))
    assert loaded == ["answers", "types"]
    assert results[:3] == results[3:]


def test_an_open_index_answers(examples, tmp_path):
    posts = [post for post in toikake.read(examples) if "ケトル" in post.get("body", "")]
    index = toikake.Index(tmp_path / "archive")
    index.add(posts)
    found = toikake.answer({"question": QUESTION}, index=index).answer
    assert "クエン酸" in found.text
    assert found.source.id in [post["id"] for post in posts]
