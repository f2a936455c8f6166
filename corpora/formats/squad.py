"""A SQuAD file as input: each question with its context, or as a post with that one reply."""

from collections.abc import Iterator

from toikake.core.errors import RecordError
from toikake.core.records import Fields, Raw, refused
from toikake.corpora.formats.json_records import read_json
from toikake.corpora.sources import InputFile

CANNOT_ANSWER = "CANNOTANSWER"  # DoQA and QuAC end each context with it, as the span for no answer


def own_context(context: str) -> str:
    return context.removesuffix(f" {CANNOT_ANSWER}")


def read_squad_questions(source: InputFile, as_posts: bool) -> Iterator[Raw]:
    for raw in read_json(source):
        try:
            questions = list(_questions(raw.parse(raw.content), as_posts))
        except RecordError as error:
            yield refused(raw.line, str(error))
        except (KeyError, TypeError, AttributeError):
            yield refused(raw.line, "not in SQuAD's format: data, paragraphs, context and qas")
        else:
            for question in questions:
                yield Raw(raw.line, dict, question, raw.size // len(questions))


def _questions(article: Fields, as_posts: bool) -> Iterator[Fields]:
    topic = {"topic": article["topic"]} if article.get("topic") else {}
    for paragraph in article["paragraphs"]:
        context = own_context(paragraph["context"])
        for qa in paragraph["qas"]:
            if as_posts:
                texts = {"body": qa["question"], "replies": [{"text": context}]}
            else:
                texts = {**qa, "question": qa["question"], "context": context}
            yield {"id": qa.get("id"), **texts, **topic}
