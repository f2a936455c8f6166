import pytest


@pytest.fixture
def opened(browser, command, tmp_path):
    """Open the report of some files. It must raise no error and ask for no other file."""
    context, faults = browser.new_context(offline=True), []

    def open_report(*arguments):
        path = tmp_path / "report.html"
        status, _, errors = command("report", *arguments, "-o", path)
        assert status == 0, errors
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda asked: asked.url == path.as_uri() or faults.append(asked.url))
        page.goto(path.as_uri())
        return page

    yield open_report
    context.close()
    assert faults == []


@pytest.fixture
def post():
    def segmented(id, body, *asked, lang="en", **more):
        """Each of `asked` is a segment's text, type, category and score."""
        segments = []
        for text, kind, category, score in asked:
            start = body.index(text)
            span = {"field": "body", "start": start, "end": start + len(text), "text": text}
            segments.append({**span, "type": kind, "category": category, "score": score})
        return {"id": id, "title": "", "body": body, "lang": lang, "segments": segments, **more}

    return segmented
