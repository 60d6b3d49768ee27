"""The network of the AMORE proposal, with its symbols and equation numbers.

The paper keeps entities in the columns of E. Here they are its S rows: E is (B, S, D).
From a plain start these equations stay at chance. The scales and starting weights below, and the
side losses of `scaffolding`, are what make them learn.
"""

import torch
from torch import Tensor, nn

from modelserver.network import scaffolding
from modelserver.network.base import Network, Output, Reading, Recipe, Sizes
from modelserver.network.batch import Batch, Texts
from modelserver.network.lexicon import Lexicon, at_last_word, draw_placeholders
from modelserver.network.recurrence import (
    Weights,
    extract,
    read_descriptions,
    read_stories,
    trace_writes,
)

WORD_STD, NAME_STD = 0.3, 0.7
# Each gain multiplies a layer, and so also the size of the optimiser's steps in it.
NEW_GAIN = 0.15  # Eq. 4's tanh, taken 100 times, leaves at most 0.12 of any value
BACKGROUND_GAIN = 0.05
GATE_GAIN = 3  # a gate that is ajar at every word blurs the slots into each other
ANSWER_GAIN = 3


class Amore(Network):
    recipe = Recipe(learning_rate=1e-2)

    def __init__(self, words: int, sizes: Sizes) -> None:
        super().__init__()
        D = sizes.dimensions
        self.slots = sizes.slots
        self.lexicon = Lexicon(words, D, WORD_STD, NAME_STD)
        self.composition = nn.LSTM(D, D, batch_first=True)
        self.from_language = nn.Linear(D, D)
        self.from_background = nn.Linear(D, D, bias=False)
        self.new_information = nn.Linear(D, D)
        self.controller = nn.Linear(D, 1)
        self.R = nn.Linear(D, D, bias=False)
        self.scaffolding = scaffolding.Scaffolding(D)
        with torch.no_grad():
            self.composition.get_parameter("bias_hh_l0")[D : 2 * D] += 1  # the forget gate
            self.from_background.weight.zero_()
            self.new_information.weight.copy_(torch.eye(D))
            self.new_information.bias.zero_()
            self.controller.bias.fill_(-0.5)
            self.R.weight.copy_(torch.diag(torch.arange(D) < self.scaffolding.who_size))

    def forward(self, batch: Batch) -> Output:
        stories, descriptions, own = batch.stories, batch.descriptions, batch.story_of
        placeholders, weights = draw_placeholders(batch, self.training), self._weights()
        story, states = self._compose(stories, placeholders)
        description, _ = self._compose(descriptions, placeholders[own])
        insertable = self.insertable(batch)
        E = read_stories(story, stories.mask, insertable, weights, self._empty_library())[own]
        i_d = read_descriptions(description, descriptions.mask, E, weights.background)
        r = extract(E, i_d)  # Eq. 7 and 8
        g = self.lexicon.score(ANSWER_GAIN * self.R(r), placeholders, batch)  # Eq. 9
        if not self.training:
            return Output(g)
        i = story.tanh()  # as if the library said nothing, so that all words are done at once
        words = scaffolding.Words(
            states=states,
            news=self.new_information(i),
            gates=GATE_GAIN * self.controller(i).squeeze(-1),
            insertable=insertable,
        )
        queries = at_last_word(description, descriptions.mask).tanh()
        return Output(g, self.scaffolding(words, queries, self.lexicon.names(placeholders), batch))

    @torch.no_grad()
    def read(self, batch: Batch) -> Reading:
        story, _ = self._compose(batch.stories, draw_placeholders(batch, shuffle=False))
        mask, insertable = batch.stories.mask, self.insertable(batch)
        inputs = story, mask, insertable, self._weights(), self._empty_library()
        writes, entities = trace_writes(*inputs)[0], read_stories(*inputs)[0]
        return Reading(writes.cpu().numpy(), entities.cpu().numpy(), slots_are_names=False)

    def insertable(self, batch: Batch) -> Tensor:
        """(B, T): the words at which INSERT may act."""
        return batch.stories.mask

    def _empty_library(self) -> Tensor:
        return self.R.weight.new_zeros(self.slots, self.R.in_features)

    def _weights(self) -> Weights:
        return Weights(
            background=BACKGROUND_GAIN * self.from_background.weight,
            new=NEW_GAIN * self.new_information.weight,
            new_bias=NEW_GAIN * self.new_information.bias,
            gate=GATE_GAIN * self.controller.weight,
            gate_bias=GATE_GAIN * self.controller.bias,
        )

    def _compose(self, texts: Texts, placeholders: Tensor) -> tuple[Tensor, Tensor]:
        """What each word and its context give the integration layer; and the LSTM's states."""
        vectors = self.lexicon(texts, placeholders)
        states = self.composition(vectors)[0]
        return vectors + self.from_language(states), states
