"""Publishing, guessing and scoring, with a real run in a real serving process."""

import asyncio
import threading
from types import SimpleNamespace

import pytest
from django.core.files.base import ContentFile
from django.http import HttpResponse

from crowd.models import Study
from game.models import ModelGuess, Round
from modelserver.jobs.models import Job
from modelserver.jobs.published.engine import Loaded, engine
from modelserver.jobs.published.guessing import Guessing
from modelserver.jobs.published.services import publish
from modelserver.serving.messages import Reply
from modelserver.serving.process import ServingError
from releases.importing import import_stories
from releases.services import make_release
from stories.models import Story
from tests.access.scene import stored
from tests.console.office import Staff, log
from tests.model.samples import trade_stories, write_lines
from tests.published.runs import succeeded_job
from tests.support.world import make_study
from tests.webapp.test_serving import no_body, scope
from webapp.guards import limits
from webapp.guards.allowance import Allowance
from webapp.guards.refusals import OverLimit
from webapp.published import scoring
from webapp.published.names import suggest_names
from webapp.serving import Pages

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("files")]
QUERY = {
    "story": "Ann bakes daily. Bob sings daily. Cleo farms daily.",
    "names": ["Cleo", "Bob", "Ann"],
    "descriptions": ["the singer", "the baker"],
}


@pytest.fixture(autouse=True)
def _fresh(monkeypatch):
    for is_staff, rate in enumerate([limits.PUBLIC_SCORING, limits.STAFF_SCORING]):
        monkeypatch.setitem(scoring.allowances, is_staff, Allowance(rate, at_once=2))
    yield
    engine.stop()


@pytest.fixture
def job():
    """Its run is no zip file."""
    job = Job.objects.create(release=make_release(study=make_study(1)), status="succeeded")
    job.run.save("run.zip", ContentFile(b"nothing"))
    return job


def score(client, **changes):
    return client.post("/api/score/", QUERY | changes, "application/json")


def test_a_published_run_catches_up_scores_survives_its_death_and_stops(trained, tmp_path):
    job, admin, guess = succeeded_job(trained), Staff("admin"), Guessing()
    guess()
    assert engine.loading is None
    [copy], new = trade_stories(1), trade_stories(30, seed=1)
    nameless = new[0] | {"id": "nameless", "story": "Nobody is named here."}
    import_stories(path=write_lines(tmp_path / "in", [copy, *new, nameless]), slug="later")
    withdrawn = Story.objects.filter(public_id=new[0]["id"])
    withdrawn.update(status="withdrawn")
    model = admin.post("models", 201, job=job.pk, studies=["later"])
    assert score(admin.client).json()["reason"] == "loading"
    engine.loading.result()
    guess()
    guesses = ModelGuess.objects.filter(round__study__slug="later")
    assert guesses.count() == ModelGuess.objects.count() == 4 * 31
    assert not guesses.filter(round__story__in=withdrawn)
    assert set(guesses.filter(saw_story=True).values_list("round__story__public_id")) == {("0-0",)}
    assert guesses.filter(correct=True).count() > 0.8 * 4 * 30
    assert not Round.objects.filter(right__gt=0)
    assert "124" in admin.client.get("/console/model/").text

    before, reply = stored(), score(admin.client, slots=True).json()
    assert stored() == before
    assert [answer["name"] for answer in reply["answers"]] == ["Bob", "Ann"]
    assert sum(reply["answers"][0]["probabilities"].values()) == pytest.approx(1, abs=1e-4)
    slots = reply["slots"]
    assert ("".join(slots["words"]).strip(), slots["names"]) == (
        QUERY["story"],
        ["Ann", "Bob", "Cleo"],
    )
    assert [len(row) for row in slots["writes"]] == [3] * len(slots["words"])

    engine.loading.result().process.kill()
    admin.post("models", 201, job=job.pk, studies=["later", "trades"])
    guess()
    assert ModelGuess.objects.filter(round__study__slug="trades", saw_story=True).exists()

    process = engine.loading.result().process
    assert admin.post(f"models/{model['id']}/withdraw")["studies"] == []
    guess()
    assert (process.is_alive, score(admin.client).json()["reason"]) == (False, "no_model")
    assert log()[-2:] == ["Published for later, trades; staff only.", "Withdrawn."]


def test_a_story_that_the_model_fails_on_holds_up_no_other(job, monkeypatch, tmp_path):
    import_stories(path=write_lines(tmp_path / "in", trade_stories(3)), slug="s")
    publish(job=job, studies=[Study.objects.get(slug="s")])
    asked = []

    def ask(query):
        asked.append(query.story[-4:])
        if query.story.endswith("0x2."):
            raise ServingError("RuntimeError")
        return Reply(answers=[{"name": "Ann", "probabilities": {}}] * len(query.descriptions))

    process = SimpleNamespace(ask=ask, is_alive=True)
    monkeypatch.setattr(engine, "_start", lambda *_: Loaded(process, frozenset()))
    guess = Guessing()
    guess()
    guess()
    assert (asked, ModelGuess.objects.count()) == (["0x2.", "0x1.", "0x0."], 8)


def test_a_run_that_does_not_load_says_why_and_is_not_tried_at_every_turn(job, caplog):
    admin = Staff("admin")
    publish(job=job, studies=[])
    tries = []
    for _ in range(2):
        Guessing()()
        tries.append(engine.loading)
    assert tries[0] is tries[1]
    assert caplog.text.count("does not load") == 1
    assert "It does not load. File is not a zip file" in admin.client.get("/console/model/").text
    assert (score(admin.client).status_code, score(admin.client).json()["reason"]) == (
        503,
        "broken",
    )


def test_one_model_is_live_and_only_a_succeeded_job_can_be(job):
    admin, study = Staff("admin"), job.release.study
    second, failed = (
        Job.objects.create(release=job.release, status=s) for s in ("succeeded", "failed")
    )
    admin.post("models", 201, job=job.pk, studies=[study.slug], is_public=True)
    assert admin.post("models", 409, job=failed.pk, studies=[])["reason"] == "no_run"
    admin.client.post("/console/model/", {"job": second.pk, "studies": [study.pk]})
    listed = [
        (m["job"], m["is_live"], m["is_public"], m["studies"])
        for m in admin.get("models")["results"]
    ]
    assert listed == [(second.pk, True, False, [study.slug]), (job.pk, False, False, [])]


def test_the_public_gets_in_only_when_an_admin_says_so_and_at_its_own_rate(
    job, client, settings, monkeypatch
):
    settings.SERVER_CHORES, staff = [], Staff(None).client
    assert "No model is published" in staff.get("/demo/").text
    for is_public, statuses in [(False, [403, 403]), (True, [200, 503])]:
        publish(job=job, studies=[], is_public=is_public)
        assert [client.get("/demo/").status_code, score(client).status_code] == statuses
    assert score(client).json()["reason"] == "no_worker"
    slow = Allowance(limits.Rate(burst=2, per_second=1e-6), at_once=2)
    monkeypatch.setitem(scoring.allowances, False, slow)
    assert [score(client).status_code for _ in range(3)] == [503, 503, 429]
    assert (score(client)["Retry-After"], score(staff).status_code) == ("5", 503)


@pytest.mark.parametrize(
    "wrong",
    [
        {"story": "Ann Bob Cleo " * 400},
        {"story": "Ann Bob Cleo \0"},
        {"story": "Ann Bob Cleo \ud800"},
        {"names": ["Ann"]},
        {"names": ["Ann", "ann"]},
        {"names": ["Ann", "Zoe", "Max"]},
        {"names": ["Ann", "\x1c"]},
        {"names": list("ABCDEFGHIJK")},
        {"descriptions": []},
        {"descriptions": [" "]},
        {"descriptions": ["x" * 301]},
        {"descriptions": ["x"] * 11},
    ],
)
def test_bad_input_is_refused_by_field(admin_client, wrong):
    answer = score(admin_client, **wrong)
    assert (answer.status_code, list(answer.json())) == (400, list(wrong))


def test_beyond_the_few_that_wait_for_the_model_nobody_waits():
    allowance = Allowance(limits.STAFF_SCORING, at_once=2)
    with allowance.use(), allowance.use(), pytest.raises(OverLimit), allowance.use():
        pass
    with allowance.use():
        pass


def test_requests_that_wait_for_the_model_hold_up_no_other_page(settings):
    assert settings.SCORING_THREADS > 2 * limits.SCORINGS_AT_ONCE
    pages, model_answers = Pages(), threading.Event()

    def page(request):
        assert "score" not in request.path or model_answers.wait(30)
        return HttpResponse()

    async def ignore(message):
        pass

    async def scenario():
        asked = [
            asyncio.create_task(pages(scope("/api/score/"), no_body, ignore)) for _ in range(20)
        ]
        await asyncio.sleep(0)
        for path in ("/s/", "/console/"):
            await pages(scope(path), no_body, ignore)
        waiting = sum(not request.done() for request in asked)
        model_answers.set()
        await asyncio.gather(*asked)
        return waiting

    pages.get_response = page
    assert asyncio.run(scenario()) == 20


def test_suggested_names_leave_out_days_and_words_that_begin_sentences():
    story = (
        "Yesterday Kwame met Mr. Okafor. On Tuesday I saw them. Then Rose laughed. “Wait,” said "
        "Andrés. Priya's TV broke, and Kwame left."
    )
    assert suggest_names(story, 10) == ["Kwame", "Okafor", "Rose", "Andrés", "Priya"]
    assert suggest_names(story, 1) == ["Kwame"]
