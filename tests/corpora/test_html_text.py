import pytest

from toikake.core.errors import RecordError
from toikake.corpora.html_text import html_to_text

NOTICE = "<blockquote>\n<p><b>Possible Duplicate:</b><br>\n<a href=/q/2>Why?</a></p></blockquote>"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("", ""),
        ("<p>One\nline.</p>\n\n<p>Two?</p>", "One line.\n\nTwo?"),
        ("a<br>\nb<br><br>c", "a\nb\n\nc"),
        ("<p>Is <b>1</b> &lt; <i>2</i> &amp; x < 3?</p>", "Is 1 < 2 & x < 3?"),
        (
            "<ul>\n<li><p>Why?</p></li><li>How?</li><li></li></ul>Thanks",
            "- Why?\n\n- How?\n\nThanks",
        ),
        ("<p>Use <code>a ? b : c</code>?</p>", "Use `a ? b : c`?"),
        ("As in <a href=/questions/7/why>Why?</a>, how?", "As in `Why?`, how?"),
        ("Is <a href=/questions/7/why>this</a> so?", "Is this so?"),
        ("<code>`ls`</code>", "`` `ls` ``"),
        ("See<pre><code>if x?\n  y\n</code></pre>Why?", "See\n\n```\nif x?\n  y\n```\n\nWhy?"),
        ("<ol><li><pre>```\nx?</pre></li></ol>", "1. \n   ````\n   ```\n   x?\n   ````"),
        ('<span class="math-container">$a &lt; b?$</span>', "$a < b?$"),
        (NOTICE + "<p>Mine?</p>", "Mine?"),
        ("<blockquote><p>Duplicate keys: why?</p></blockquote>", "> Duplicate keys: why?"),
        ("<p>a<!-- why? -->b<script>c?</script></p>", "ab"),
        ("<table><tr><td>a</td><td>b</td></tr></table>", "a b"),
        (
            "<table><tr><th>a</th><th>b</th></tr><tr><td><p>c|d</p><p>e</p></td><td></td></table>",
            "| a | b |\n| --- | --- |\n| c\\|d e |  |",
        ),
        (
            "Do:<ol start=2><li>a<ul><li>b</li></ul></li><li><p>c</p><p>d</p></li></ol>e",
            "Do:\n\n2. a\n   - b\n\n3. c\n\n   d\n\ne",
        ),
        (
            "a<blockquote><p>b<br>c</p><blockquote>d</blockquote><pre>e\nf</pre></blockquote>g",
            "a\n\n> b\n> c\n>\n> > d\n>\n> ```\n> e\n> f\n> ```\n\ng",
        ),
        (
            '<aside class="quote"><div class="title">ann:</div><blockquote>Why?</aside>So.',
            "> Why?\n\nSo.",
        ),
        ('Help <img class="emoji" alt=":cry:"><img alt="image">', "Help :cry:"),
        ('<aside class="onebox"><h3>Why cats?</h3></aside><p>Hm.</p>', "> Why cats?\n\nHm."),
        ("全角\u3000空白と\x0e制御", "全角\u3000空白と\x0e制御"),
        ("a</body></html> b?", "a b?"),
        ('<meta charset="shift_jis">質問', "質問"),
    ],
)
def test_text(html, text):
    assert html_to_text(html) == text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (
            "See <a href='https://a.example/b_(c)'>the <b>list</b></a>.",
            "See [the list](https://a.example/b_%28c%29).",
        ),
        ("<ol><li><a href=https://a.example>1 <code>x</code></a>", "1. [1 `x`](https://a.example)"),
        ("<a href=https://a.example/b/>https://a.example/b</a>", "https://a.example/b"),
        ("<a href=/u/ann>@ann</a> <a href=https://a.example><img></a>", "@ann"),
    ],
)
def test_a_reply_keeps_its_links(html, text):
    assert html_to_text(html, links=True) == text


@pytest.mark.parametrize("depth", [101, 5_000])
def test_nesting_has_a_limit(depth):
    assert html_to_text("<div>" * 100 + "x") == "x"
    with pytest.raises(RecordError, match="limit of 100"):
        html_to_text("<div>" * depth + "x")
