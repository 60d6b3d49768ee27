import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stories.models import Draft
from stories.typing_record import UNREADABLE, TypingRecord, merged
from tests.stories.test_writing import Writer, renamed
from tests.support.world import make_story, make_study, story_text

RECORD = {"typed": 400, "pasted": 20, "pastes": 1, "deleted": 15, "seconds": 200, "left": 2}
records = st.fixed_dictionaries(dict.fromkeys(TypingRecord.model_fields, st.integers(0, 10**7)))


@given(records, records)
def test_the_order_of_requests_does_not_matter(first, second):
    both = merged(merged({}, json.dumps(first)), json.dumps(second))
    assert both == merged(second, json.dumps(first))
    assert all(both[key] >= first[key] for key in first)


@pytest.mark.parametrize(
    "field",
    [
        *("{", "[]", "null", "{}", "[" * 10_000),
        *(json.dumps(RECORD | {"typed": bad}) for bad in (-1, 10**30, 1.5, "7", True)),
        json.dumps(RECORD | {"keys": "secret"}),
    ],
    ids=lambda field: field[:20],
)
def test_of_a_bad_record_only_that_fact_is_kept(field):
    assert merged({}, field) == {UNREADABLE: 1}
    assert merged(RECORD, field) == RECORD | {UNREADABLE: 1}


@pytest.mark.django_db
def test_the_record_comes_back_with_the_page_and_ends_with_the_story():
    study = make_study()
    stored, writer = make_story(study), Writer(study)

    def send(text, typing, page=""):
        fields = {"draft": writer.draft.pk, "text": text, "typing": typing}
        return writer.client.post(writer.url + page, fields).status_code

    send("Once", json.dumps(RECORD), "draft/")
    assert json.loads(writer.client.get(writer.url).context["typing"]) == RECORD
    assert send(renamed(stored.text, writer.draft.names), "") == 422
    text = story_text(writer.draft.names)
    assert send(text, "nonsense") == send(text, json.dumps(RECORD | {"typed": 999})) == 302
    draft = Draft.objects.get()
    assert (draft.typing, draft.repeats_refused) == (RECORD | {UNREADABLE: 1}, 1)
