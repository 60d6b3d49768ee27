from collections import Counter

import pytest
from django.test import Client
from django.utils.html import escape

from crowd.admission import enrol
from stories.models import Story
from stories.services import start_draft, submit_story
from tests.support.world import AGREE, NAMES, assignment_for, make_story, make_study, story_text

pytestmark = pytest.mark.django_db


class Writer:
    def __init__(self, study):
        self.client, self.url = Client(), f"/s/{study.link_key}/write/"
        self.page = self.client.post(self.url, AGREE, follow=True)
        self.draft = self.page.context.get("draft")

    def send(self, text, page=""):
        return self.client.post(self.url + page, {"draft": self.draft.pk, "text": text})


def renamed(text, names):
    for index, old in enumerate(NAMES):
        text = text.replace(old, f"\0{index}")
    for index, new in enumerate(names):
        text = text.replace(f"\0{index}", new)
    return text


def test_the_draft_and_its_names_survive_a_reload():
    writer = Writer(make_study())
    first, *others = writer.draft.names
    progress = writer.send(f"{first} <b>wrote</b> this", "draft/")
    assert progress.context["missing"] == others
    page = writer.client.get(writer.url)
    assert page.context["draft"].names == writer.draft.names
    assert escape(f"{first} <b>wrote</b> this") in page.text


def test_a_story_sent_twice_is_stored_once():
    writer = Writer(make_study())
    text = story_text(writer.draft.names)
    assert [writer.send(text).url[-8:] for _ in range(2)] == ["/finish/"] * 2
    edited = writer.send(f"{text} The end.")
    assert [problem.code for problem in edited.context["problems"]] == ["already_sent"]
    assert Story.objects.get().text == text


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda text, names: text[:100], "too_short"),
        (lambda text, names: text * 5, "too_long"),
        (lambda text, names: text * 100, "too_long"),
        (lambda text, names: text.replace(names[0], "somebody"), "missing_name"),
        (lambda text, names: text.replace(names[0], "somebody") + f" {names[0]}.", "undescribed"),
        (lambda text, names: " ".join(f"{n} sdfg qwrt zxcv" for n in names * 5), "gibberish"),
    ],
)
def test_a_refused_story_stays_in_the_box_with_the_reason(spoil, code):
    writer = Writer(make_study())
    text = spoil(story_text(writer.draft.names), writer.draft.names).strip()
    page = writer.send(text)
    [problem] = [problem for problem in page.context["problems"] if problem.code == code]
    assert escape(problem.message) in page.text
    assert escape(text) in page.text
    assert not Story.objects.exists()


@pytest.mark.parametrize(
    "disguise",
    [
        str,
        str.upper,
        lambda text: text + " Then they all went home, and nobody spoke of it again.",
        lambda text: text.replace(" the ", " that ", 2),
    ],
)
def test_a_stored_story_is_refused_under_other_names(disguise):
    stored = make_story(make_study())
    writer = Writer(make_study())
    page = writer.send(disguise(renamed(stored.text, writer.draft.names[::-1])))
    assert [problem.code for problem in page.context["problems"]] == ["repeat"]


def test_rehearsals_do_not_block_real_stories():
    synthetic = make_story(make_study(origin="bot"))
    writer = Writer(make_study())
    assert writer.send(renamed(synthetic.text, writer.draft.names)).status_code == 302


def test_a_writer_cannot_touch_another_draft():
    study = make_study()
    ann, bob = Writer(study), Writer(study)
    bob.draft = ann.draft
    assert bob.send("mine now", "draft/").status_code == 404


def test_writers_have_a_limit_and_a_split_each():
    study = make_study(stories_per_writer=2)
    for _ in range(20):
        writer = enrol(study=study)
        assignment_for(writer, "write")
        while draft := start_draft(writer=writer):
            assert submit_story(draft=draft, text=story_text(draft.names)) == []
    writers = Counter(split for _, split in set(Story.objects.values_list("writer", "split")))
    assert (Story.objects.count(), writers) == (40, {"train": 16, "validation": 2, "test": 2})
