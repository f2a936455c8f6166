"""Questions and their answers, as a terminal shows them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from toikake.core.post import Reply
from toikake.core.results import AnswerResult, LoneResult, PostResult

if TYPE_CHECKING:
    from rich.text import Text


def answered_view(result: PostResult | LoneResult, searched: bool) -> "Text":
    from rich.text import Text

    post = result.labelled.post if isinstance(result, PostResult) else None
    replies = post.replies if post else ()
    if searched:
        nothing = "no answer: nothing relevant in the index"
    elif post and not replies:
        nothing = "no replies to read; --index looks in an archive"
    else:
        nothing = f"no answer in the {'replies' if post else 'context'}"
    view = Text("" if result.id is None else f"── {result.id}\n")
    view.stylize("dim")
    for question in result.questions:
        view.append(f"Q {_indented(question.text)}\n", "bold")
        if question.repeats is not None:
            view.append(f"  asks question {question.repeats + 1} again\n", "dim")
            continue
        for found in question.found:
            view.append(f"A {_indented(found.text)}\n", "green")
            view.append(f"  {_origin(found, replies)}score {found.score:.2f}\n", "dim")
        if not question.found:
            view.append(f"  {nothing}\n", "dim")
    if not result.questions:
        view.append("  no question\n", "dim")
    return view


def _origin(found: AnswerResult, replies: Sequence[Reply]) -> str:
    if found.archived:
        question = " ".join(found.archived.text.split())
        return f"from post {found.archived.post} ({found.relation}: {question}), "
    if found.reply is None:
        return ""
    name = "" if replies[found.reply].id is None else f" (id {replies[found.reply].id})"
    return f"reply {found.reply + 1} of {len(replies)}{name}, "


def _indented(text: str) -> str:
    return "\n  ".join(text.splitlines())
