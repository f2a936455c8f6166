import pytest

from toikake.core.records import POSTS, ReadOptions, Record
from toikake.corpora.reading import read_records


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Save a file and read it: each record as its fields, each reject as its line of text."""
    monkeypatch.chdir(tmp_path)

    def read(name, content=None, kind=POSTS, **options):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        items = read_records(name, kind, ReadOptions(**options))
        return [item.fields if isinstance(item, Record) else str(item) for item in items]

    return read
