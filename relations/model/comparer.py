"""From texts to features: the tokenizer, the parser and the two encoders at work."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from toikake.encoder.embedding import Pooling, embed, unit_rows
from toikake.encoder.int8 import Array
from toikake.encoder.runtime import Transformer
from toikake.encoder.vocabulary import Vocabulary
from toikake.relations.model import cross_input as cross
from toikake.relations.model.features import Analysed, Rarity, pair_features
from toikake.relations.model.parsers import Parser
from toikake.relations.model.syntax import japanese_spellings
from toikake.text.language import detect_language
from toikake.text.normal import plain


@dataclass(frozen=True, eq=False)
class Comparer:
    bi_encoder: Transformer
    pooling: Pooling
    cross_encoder: Transformer
    word_vectors: NDArray[np.float16]
    parser: Parser
    rarity: Rarity

    def analyse(self, text: str) -> Analysed:
        lang = detect_language(text)
        parse = self.parser(text, lang)
        tokens = cross.tokenize(plain(text), self.bi_encoder.vocabulary)
        vector = embed(list(tokens.ids), self.bi_encoder, self.pooling, cross.MAX_TOKENS)
        spellings = japanese_spellings(tokens.text) if lang == "ja" else {}
        return Analysed(tokens, lang, parse, self.rarity.weights(parse.words), vector, spellings)

    def features(self, a: Analysed, b: Analysed) -> Array:
        cosines = self._word_rows(a.weights) @ self._word_rows(b.weights).T
        first, second = self._spelt_alike(a, b)
        # One order for both directions makes them agree exactly, and halves the work.
        if a.tokens.text <= b.tokens.text:
            return pair_features(a, b, cosines, self._cross_scores(first, second))
        return pair_features(a, b, cosines, self._cross_scores(second, first)[::-1])

    def _spelt_alike(self, a: Analysed, b: Analysed) -> list[cross.QuestionTokens]:
        """The backbone does not know that サビ is 錆, so a noun in two scripts is put in one."""
        both = [a.tokens, b.tokens]
        for lemma in sorted(a.spellings.keys() & b.spellings.keys()):
            own = [a.spellings[lemma], b.spellings[lemma]]
            if own[0] != own[1]:
                kept = own.index(max(own))  # kanji sort after kana
                text = both[1 - kept].text.replace(own[1 - kept], own[kept])
                both[1 - kept] = cross.tokenize(text, self.cross_encoder.vocabulary)
        return both

    def _cross_scores(self, a: cross.QuestionTokens, b: cross.QuestionTokens) -> Array:
        """For each direction, the relations' log-probabilities and the log-odds of a link."""
        matches = cross.best_matches(a, b, self.word_vectors)
        sequence = cross.cross_input(a, b, matches, self.cross_encoder.vocabulary)
        hidden = self.cross_encoder.encode(sequence.ids, sequence.marks)
        pooled = (cross.pooling(sequence.marks, len(hidden)) @ hidden)[cross.DIRECTIONS]
        inputs = np.hstack([pooled.reshape(2, -1), np.abs(pooled[:, 0] - pooled[:, 1])])
        scores = self.cross_encoder.head(cross.HEAD, inputs)
        scores[:, :-1] -= np.logaddexp.reduce(scores[:, :-1], axis=1, keepdims=True)
        return scores

    def _word_rows(self, words: Mapping[str, float]) -> Array:
        vocabulary = self.bi_encoder.vocabulary
        rows = [self.word_vectors[_word_ids(word, vocabulary)].sum(0, "f4") for word in words]
        return unit_rows(np.reshape(rows, (len(words), self.word_vectors.shape[1])))


@lru_cache(maxsize=50_000)
def _word_ids(word: str, vocabulary: Vocabulary) -> list[int]:
    encoding = vocabulary.encode(word.partition("-")[0] or word)  # UniDic has ケトル-kettle
    return [i for i, token in zip(encoding.ids, encoding.tokens, strict=True) if token != "▁"]
