import pytest

import toikake
from toikake.relations.search.terms import search_terms

LONE_LOOKALIKE = pytest.mark.xfail(reason="a lookalike with nothing else near it stands out")
ARCHIVE = [
    ("warm", "What is the fastest way to warm up a cold pie?", "", "Ten minutes in a hot oven."),
    ("sommelier", "What exactly is a sommelier?", "", "A trained wine waiter."),
    ("moving", "転出届について", "", "引っ越しの14日前から、市民課の窓口で受け付けます。"),
    ("library", "図書館の開館時間を教えてください。", "", "図書館は9時から20時までです。"),
    (
        "refuse",
        "ごみの出し方を知りたい。",
        "",
        "布団やたんすは、電話で予約して回収を頼んでください。",
    ),
    ("cut", "", "I got a splinter in my finger today. Should I call a doctor?", "No need for one."),
    ("crash", "NullPointerException in TileCache.evict", "It happens when the cache is empty.", ""),
    ("slow", "Export to PDF is slow", "A file of ten pages takes a minute.", ""),
    ("returns", "Orders and delivery", "", "Send unwanted goods back within 30 days for a refund."),
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    with toikake.Index(tmp_path_factory.mktemp("index")) as opened:
        opened.add(
            {"id": id, "title": title, "body": body, "replies": [reply] if reply else []}
            for id, title, body, reply in ARCHIVE
        )
        yield opened


@pytest.mark.parametrize(
    ("query", "id"),
    [
        ("転出届", "moving"),
        ("図書館は何時まで開いていますか？", "library"),
        ("How can I quickly heat a pie that has gone cold?", "warm"),
        ({"title": "TileCache.evict throws NPE", "body": "Seen with an empty cache."}, "crash"),
    ],
)
def test_keywords_rewordings_and_reports_are_found(index, query, id):
    matches = index.search(query)
    assert (matches[0].id, matches.found) == (id, True)
    assert [m.relevance for m in matches] == sorted((m.relevance for m in matches), reverse=True)


@pytest.mark.parametrize(("query", "id"), [("布団を捨てたい", "refuse"), ("refund", "returns")])
def test_replies_are_searched(index, query, id):
    assert index.search(query)[0].id == id


@pytest.mark.parametrize(
    "query",
    [
        pytest.param("What is the fastest way to cool down a hot pie?", marks=LONE_LOOKALIKE),
        "What are tannins?",
        "体育館の開館時間を教えてください。",
        "犬の登録はどこでできますか？",
        {"body": "My left eye went blind an hour ago. Should I call a doctor?"},
    ],
)
def test_what_the_archive_lacks_is_ranked_but_not_found(index, query):
    matches = index.search(query, limit=3)
    assert (len(matches), matches.found) == (3, False)


def test_answers_come_only_from_what_was_found(index):
    assert (
        "20時"
        in toikake.answer({"question": "図書館は何時まで開いていますか？"}, index=index).answer.text
    )
    for post in (
        "体育館の開館時間を教えてください。",
        "My left eye went blind. Should I call a doctor?",
    ):
        assert toikake.answer(post, index=index).answers == (None,)


@pytest.mark.parametrize("query", ['pie" OR "x', "NEAR(pie) AND -pie*", "post: pie's ^", "pie\0"])
def test_a_query_is_text_and_never_syntax(index, query):
    assert index.search(query)[0].id == "warm"


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("ﾈｺの転出届", {"猫", "転出", "転出届け"}),
        ("getHTTPServer fails in jetty-9.4", {"gethttpserv", "http", "server", "fail", "9.4"}),
        ("ls -L", {"ls", "-L"}),
    ],
)
def test_terms_hold_compounds_and_their_parts(text, terms):
    assert {term.text for term in search_terms(text)} >= terms


def test_evaluating_on_queries(command, index, tmp_path):
    queries = tmp_path / "queries.csv"
    rows = [
        "Question;Same as",
        "転出届;moving",
        "PDF export takes ages;slow, crash",
        "Why is the sky blue?;",
    ]
    queries.write_text("\n".join(rows), "utf-8")
    _, [scores], _ = command("evaluate", "search", index.folder, "--queries", queries, "--json")
    assert list(scores["ranking"]) == ["toikake", "character TF-IDF", "plain cosine"]
    assert {(row["hit@1"], row["count"]) for row in scores["ranking"].values()} == {(1, 2)}
    assert scores["found"]["not found, when none exists"] == {"share": 1, "count": 1}
    queries.write_text("question,same_as\nWhy?,nobody\n")
    assert "such as nobody" in command("evaluate", "search", index.folder, "--queries", queries)[2]


def test_evaluating_on_duplicate_links_leaves_the_query_out(command, write):
    titles = ["How do I oil a chain?", "Why is the sea salty?", "What makes sea water salty?"]
    posts = [{"id": n, "title": title} for n, title in enumerate(titles)]
    posts[2]["duplicate_of"], posts[0]["duplicate_of"] = [1], [99]
    _, [scores], _ = command("evaluate", "search", write(posts), "--json")
    assert {(row["hit@1"], row["count"]) for row in scores["ranking"].values()} == {(1, 1)}
