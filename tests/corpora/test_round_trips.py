import csv
import io
import json
from xml.sax.saxutils import quoteattr

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

TEXTS = st.lists(
    st.text("ab あ😀\"'\\,;\t\n<>&{}[]\u2028\x85", max_size=12).map("?".__add__),
    min_size=1,
    max_size=4,
)
quick = settings(
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)


@quick
@given(TEXTS, st.sampled_from([None, 0, 2]))
def test_json(read, texts, indent):
    posts = [{"id": text, "body": text} for text in texts]
    assert read("p.json", json.dumps(posts, indent=indent, ensure_ascii=False)) == posts
    assert read("p.jsonl", "\n".join(json.dumps(p, ensure_ascii=False) for p in posts)) == posts


@quick
@given(TEXTS, st.sampled_from(",;\t"), st.sampled_from(["utf-8", "utf-16"]))
def test_tables(read, texts, delimiter, encoding):
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter).writerows(
        [["title", "body"], *zip(texts, texts, strict=True)]
    )
    posts = read("p.csv", table.getvalue().encode(encoding))
    assert [(post["title"], post["body"]) for post in posts] == [(text, text) for text in texts]


@quick
@given(TEXTS)
def test_xml(read, texts):
    rows = "".join(f'<row PostTypeId="1" Title={quoteattr(text)}/>' for text in texts)
    assert [post["title"] for post in read("p.xml", f"<posts>{rows}</posts>")] == texts
