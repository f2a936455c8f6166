"""Questions and their answers, as a terminal shows them."""

from typing import TYPE_CHECKING

from toikake.core.records import Fields

if TYPE_CHECKING:
    from rich.text import Text


def answered_view(result: Fields, searched: bool) -> "Text":
    from rich.text import Text

    view = Text()
    if "id" in result:
        view.append(f"── {result['id']}\n", "dim")
    is_post = "segments" in result and "context" not in result
    asked = result["segments"] if is_post else [{**result, "text": result["question"]}]
    for question in asked:
        view.append(f"Q {_indented(question['text'])}\n", "bold")
        if found := question["answer"]:
            view.append(f"A {_indented(found['text'])}\n", "green")
            view.append(f"  {_origin(found, result)}score {found['score']:.2f}\n", "dim")
        elif searched:
            view.append("  no answer: nothing relevant in the index\n", "dim")
        elif is_post and not result.get("replies"):
            view.append("  no replies to read; --index looks in an archive\n", "dim")
        else:
            view.append(f"  no answer in the {'replies' if is_post else 'context'}\n", "dim")
    if not asked:
        view.append("  no question\n", "dim")
    return view


def _origin(found: Fields, result: Fields) -> str:
    if source := found.get("source"):
        question = " ".join(source["question"].split())
        return f"from post {source['id']} ({source['relation']}: {question}), "
    if "reply" not in found:
        return ""
    reply = result["replies"][found["reply"]]
    name = f" (id {reply['id']})" if reply.get("id") is not None else ""
    return f"reply {found['reply'] + 1} of {len(result['replies'])}{name}, "


def _indented(text: str) -> str:
    return "\n  ".join(text.splitlines())
