"""Scores of the choice among replies: a post's own, and those to other posts."""

import random
from collections.abc import Iterator, Mapping, Sequence

from toikake.core.post import Post, Reply
from toikake.core.scores import calibration_error, mean
from toikake.segmenter.model.pipeline import Segmenter
from toikake.text.posts import whole_text
from toikake.tipqa.evaluation.gold import best_reply, post_questions
from toikake.tipqa.evaluation.metrics import Outcome, Prediction, grade, no_answer_scores, summarise
from toikake.tipqa.evaluation.questions import ELSEWHERE, GoldQuestion, GoldThread, Neighbours
from toikake.tipqa.evaluation.statistics import Row
from toikake.tipqa.evaluation.systems import BASELINE, System
from toikake.tipqa.model.reader import Answer, Reader


def thread_scores(threads: Sequence[GoldThread], readers: Mapping[str, Reader]) -> dict[str, Row]:
    """Each labelled question is answered as `answer` does it, from its post and all the replies."""
    outcomes: dict[str, list[Outcome]] = {name: [] for name in (*readers, BASELINE)}
    for thread in threads:
        post = thread.post
        for name, reader in readers.items():
            answers = reader.answer_all(thread.questions, whole_text(post), post.replies)
            outcomes[name] += _graded(thread, answers)
        text = post.replies[best_reply(post)].text
        whole = Answer(0, len(text), text, 1.0, best_reply(post))
        outcomes[BASELINE] += _graded(thread, [whole] * len(thread.questions))
    return {name: _thread_row(own) for name, own in outcomes.items()}


def _graded(thread: GoldThread, answers: Sequence[Answer | None]) -> Iterator[Outcome]:
    """An answer is held against the label of the reply that it came from."""
    for question, labels, found in zip(thread.questions, thread.answers, answers, strict=True):
        if not labels:
            continue
        if found is None or found.reply is None:
            reply, predicted = max(labels, key=lambda index: bool(labels[index])), Prediction()
        else:
            reply = found.reply
            predicted = Prediction(found.text, (found.start, found.end), found.score)
        context = thread.post.replies[reply].text
        spans = labels.get(reply) or ((ELSEWHERE,) if any(labels.values()) else ())
        yield grade(GoldQuestion("", question, context, spans), predicted)


def _thread_row(outcomes: Sequence[Outcome]) -> Row:
    given = [(one.predicted.score, one.overlap_f1 > 0) for one in outcomes if one.predicted.score]
    return {
        "n": len(outcomes),
        "overlap F1": summarise(outcomes)["overlap F1"],
        "answerable and correct": summarise([o for o in outcomes if o.gold.answers])["correct"],
        "no-answer F1": no_answer_scores(outcomes)["F1"],
        "answers that hit": mean(hit for _, hit in given),
        "calibration error": calibration_error(given),
    }


def neighbour_nulls(
    questions: Sequence[GoldQuestion], systems: Mapping[str, System], seed: int
) -> dict[str, Row]:
    """How often a reply to another post of the same topic is given no answer."""
    neighbours = Neighbours(questions, random.Random(seed))
    others = [other for question in questions for other in neighbours.draw(question)]
    return {
        name: {"n": len(others), "null": mean(not system(other).text for other in others)}
        for name, system in systems.items()
    }


def reply_choice(
    posts: Sequence[Post], readers: Mapping[str, Reader], segmenter: Segmenter, seed: int
) -> dict[str, Row]:
    """Segment each post and answer it from its reply, shuffled with two others of its topic."""
    rng = random.Random(seed)
    replied = [post for post in posts if post.replies]
    wholes = [post_questions(post, None)[0] for post in replied]
    neighbours = Neighbours(wholes, rng)
    picks: dict[str, list[bool | None]] = {name: [] for name in (*readers, BASELINE)}
    for post, whole in zip(replied, wholes, strict=True):
        replies = [whole.context, *(other.context for other in neighbours.draw(whole, 2))]
        if len(replies) < 3:
            continue
        rng.shuffle(replies)
        true = replies.index(whole.context)
        questions = [segment.text for segment in segmenter.segment(post).segments]
        picks[BASELINE] += [true == 0] * len(questions)  # it takes the first
        for name, reader in readers.items():
            answers = reader.answer_all(questions, whole.post, list(map(Reply, replies)))
            picks[name] += [answer.reply == true if answer else None for answer in answers]
    return {
        name: {
            "n": len(own),
            "answered": mean(pick is not None for pick in own),
            "from the true reply": mean(pick for pick in own if pick is not None),
        }
        for name, own in picks.items()
    }
