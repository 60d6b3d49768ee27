"""The literal network with one change each."""

import torch
from torch import Tensor

from modelserver.errors import BadInput
from modelserver.network.amore import WORD_STD, Amore
from modelserver.network.batch import Batch
from modelserver.network.noun_phrases import noun_phrase_ends
from modelserver.network.sentences import mark_words
from modelserver.network.vocabulary import SPECIAL_WORDS, Vocabulary


class NounPhraseAmore(Amore):
    """The proposal's fallback: INSERT only at noun phrases."""

    def insertable(self, batch: Batch) -> Tensor:
        return mark_words(batch, noun_phrase_ends)


class PretrainedAmore(Amore):
    """Its lexicon starts from the principal components of an encoder's word vectors."""

    @torch.no_grad()
    def prime(self, vocabulary: Vocabulary, encoder: str) -> None:
        if encoder == "none":
            raise BadInput(
                "The model amore-vectors takes its word vectors from a pretrained encoder. "
                "Choose an encoder other than 'none', or the model amore."
            )
        words = vocabulary.words[len(SPECIAL_WORDS) :]
        if len(words) < 2:
            raise BadInput("Too few words recur in these stories for the model amore-vectors.")
        from modelserver.network.pretrained import loading  # transformers is slow to import

        rows = self.lexicon.words.weight[len(SPECIAL_WORDS) :]
        vectors = loading.word_vectors(encoder, words).float()
        U, S, _ = torch.linalg.svd(vectors - vectors.mean(dim=0), full_matrices=False)
        reduced = (U * S)[:, : rows.shape[1]]
        # The weakest first, since the start of a vector is taught to say who, not what.
        rows[:, -reduced.shape[1] :] = reduced.flip(1) * WORD_STD / reduced.std()
