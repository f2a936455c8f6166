import pytest

import toikake


@pytest.fixture
def visit(browser):
    """Open a server's page, whose script must raise no error."""
    faults = []

    def visited(client, locale="en-GB"):
        page = browser.new_page(locale=locale)
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(str(client.base_url))
        return page

    yield visited
    assert faults == []


def test_each_question_is_marked_and_looked_up(visit, client):
    page = visit(client)
    body = "Hello 😢. How do I descale a kettle? Who won the football match in Lisbon?"
    page.fill("#body", body)
    kettle, football = page.locator("article").first, page.locator("article").nth(1)
    assert "vinegar" in kettle.inner_text()
    assert "no close match" in football.inner_text()
    assert page.locator("#marked").text_content() == body
    assert page.locator("mark").last.inner_text() == "Who won the football match in Lisbon?"
    page.click("#language")
    assert "見つかりませんでした" in football.inner_text()


def test_posts_stay_text(visit, client, service):
    question = "Why does <img src=x onerror=alert(1)> show a broken picture?"
    post = {"id": "markup", "title": question, "url": "javascript:alert(1)"}
    with toikake.Index(service.index.folder) as index:
        index.add([post | {"replies": ["<b>It has no file.</b>"]}])
    page = visit(client)
    page.fill("#title", question)
    assert page.locator(".reply").first.inner_text() == "<b>It has no file.</b>"
    assert page.locator("main img, main b, main a").count() == 0


def test_the_page_asks_for_the_token_in_japanese(visit, start):
    page = visit(start(token="secret"), "ja-JP")
    page.fill("#body", "電気ケトルの底の白い塊はどうすれば取れますか？")
    page.get_by_label("アクセストークン").fill("secret")
    assert "ケトル" in page.locator(".thread").first.inner_text()
