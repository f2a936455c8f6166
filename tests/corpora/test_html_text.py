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
        ("<ol><li><pre>```\nx?</pre></li></ol>", "````\n```\nx?\n````"),
        ('<span class="math-container">$a &lt; b?$</span>', "$a < b?$"),
        (NOTICE + "<p>Mine?</p>", "Mine?"),
        ("<blockquote><p>Duplicate keys: why?</p></blockquote>", "Duplicate keys: why?"),
        ("<p>a<!-- why? -->b<script>c?</script></p>", "ab"),
        ("<table><tr><td>a</td><td>b</td></tr><tr><td>c</td></tr></table>", "a b\nc"),
        ('Help <img class="emoji" alt=":cry:"><img alt="image">', "Help :cry:"),
        ('<aside class="onebox"><h3>Why cats?</h3></aside><p>Hm.</p>', "Hm."),
        ("全角\u3000空白と\x0e制御", "全角\u3000空白と\x0e制御"),
        ("a</body></html> b?", "a b?"),
        ('<meta charset="shift_jis">質問', "質問"),
    ],
)
def test_text(html, text):
    assert html_to_text(html) == text


@pytest.mark.parametrize("depth", [101, 5_000])
def test_nesting_has_a_limit(depth):
    assert html_to_text("<div>" * 100 + "x") == "x"
    with pytest.raises(RecordError, match="limit of 100"):
        html_to_text("<div>" * depth + "x")
