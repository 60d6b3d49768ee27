"""An LSTM that reads the story and then the description, with no memory but its own state."""

from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence

from modelserver.network.base import Network, Output, Sizes
from modelserver.network.batch import Batch
from modelserver.network.lexicon import Lexicon, at_last_word, draw_placeholders


class LstmBaseline(Network):
    def __init__(self, words: int, sizes: Sizes) -> None:
        super().__init__()
        D = sizes.dimensions
        self.lexicon = Lexicon(words, D, word_std=0.3, name_std=0.7)
        self.lstm = nn.LSTM(D, D, batch_first=True)
        self.answer = nn.Linear(D, D, bias=False)
        self.lstm.get_parameter("bias_hh_l0").data[D : 2 * D] += 3  # start out forgetting little

    def forward(self, batch: Batch) -> Output:
        placeholders, own = draw_placeholders(batch, self.training), batch.story_of
        story = pack_padded_sequence(
            self.lexicon(batch.stories, placeholders),
            batch.stories.mask.sum(dim=1).cpu(),
            batch_first=True,
            enforce_sorted=False,
        )
        _, (h, c) = self.lstm(story)
        description = self.lexicon(batch.descriptions, placeholders[own])
        states, _ = self.lstm(description, (h[:, own], c[:, own]))
        last = at_last_word(states, batch.descriptions.mask)
        return Output(self.lexicon.score(self.answer(last), placeholders, batch))
