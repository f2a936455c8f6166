"""Profiling an index's posts anew: for a later format, or for an embedder that was tuned.

Either is one transaction, so that a kill or a full disk leaves the index as it was.
"""

import json
from collections.abc import Iterable
from itertools import tee

from toikake.core.models import model_name
from toikake.core.post import as_post
from toikake.core.progress import progress_bar
from toikake.relations.search.model import embedder_identity
from toikake.relations.search.searcher import Searcher
from toikake.relations.search.store import FORMAT_VERSION, Store
from toikake.relations.search.vectors import drop_graph, refresh_graph


def migrate(store: Store, searcher: Searcher) -> None:
    """Bring an index of format 1 up to date. Its posts are all that is kept, and have no source."""
    with store.transaction():
        if store.version == FORMAT_VERSION:
            return
    with store.transaction(write=True):
        if store.version == FORMAT_VERSION:  # another process did it while this one waited
            return
        store.run(
            "CREATE TABLE earlier AS SELECT id, '' AS source, record FROM posts ORDER BY rowid"
        )
        _refill(store, searcher, ["facts", "posts", "wordings", "questions"], "upgrading the index")
        store.run("INSERT INTO sources VALUES ('', '')")
    refresh_graph(store)


def embed_again(store: Store, searcher: Searcher) -> None:
    with store.transaction(write=True):
        store.run("CREATE TABLE earlier AS SELECT id, source, record FROM posts ORDER BY key")
        _refill(store, searcher, ["facts", "posts", "terms", "postings"], "embedding")
    refresh_graph(store)


def note_embedder(store: Store, searcher: Searcher) -> None:
    store.note("embedder", embedder_identity(searcher.folder))
    store.note("model", model_name(searcher.folder))
    store.note("tuned", searcher.tuned and searcher.tuned.name)


def _refill(store: Store, searcher: Searcher, tables: Iterable[str], title: str) -> None:
    """Make `tables` anew, from the posts in the table `earlier`."""
    for table in tables:
        store.run(f"DROP TABLE {table}")
    store.create_tables()
    drop_graph(store)
    note_embedder(store, searcher)
    [total] = store.run("SELECT count(*) FROM earlier").fetchone()
    rows, again = tee(store.run("SELECT * FROM earlier ORDER BY rowid"))
    profiled = searcher.profiled(as_post(json.loads(record)) for *_, record in again)
    with progress_bar(title) as update:
        for done, (row, (_, profile)) in enumerate(zip(rows, profiled, strict=True)):
            update(done / total, f"{done:,} of {total:,} posts")
            store.insert(row[0], row[1], row[2], profile)
    store.run("DROP TABLE earlier")
