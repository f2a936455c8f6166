"""How much the reader takes. Past a limit it refuses; below, it reads everything."""

from collections.abc import Sequence

from toikake.core.errors import RecordError

MAX_QUESTION_CHARACTERS = 4_000
MAX_CONTEXT_CHARACTERS = 50_000  # Stack Exchange allows a reply 30,000
MAX_READ_CHARACTERS = 2_000_000  # for one record: its contexts, once for each question
_QUESTION_PART = 250  # a long question is read in parts of about this many characters


def check_size(questions: Sequence[str], contexts: Sequence[str], noun: str = "context") -> None:
    for name, texts, limit in (
        ("question", questions, MAX_QUESTION_CHARACTERS),
        (noun, contexts, MAX_CONTEXT_CHARACTERS),
    ):
        if (longest := max(map(len, texts), default=0)) > limit:
            raise RecordError(
                f"a {name} of {longest:,} characters, past the limit of {limit:,}; split it"
            )
    passes = sum(1 + len(question) // _QUESTION_PART for question in questions)
    if (total := passes * sum(map(len, contexts))) > MAX_READ_CHARACTERS:
        raise RecordError(
            f"{total:,} characters to read (each {noun}, for each question), past the limit of "
            f"{MAX_READ_CHARACTERS:,} for one record; split it"
        )
