import asyncio
import threading

import pytest
from django.db import OperationalError
from django.http import HttpResponse, StreamingHttpResponse

from tests.support.world import make_study
from webapp.serving import CHUNK_BYTES as CHUNK
from webapp.serving import Pages


def scope(path="/", query=b""):
    return {"type": "http", "method": "GET", "path": path, "query_string": query, "headers": []}


async def no_body():
    return {"type": "http.request"}


def answer_with(response):
    pages, messages = Pages(), []
    pages.get_response = lambda request: response

    async def send(message):
        messages.append(message)

    asyncio.run(pages(scope(), no_body, send))
    return dict(messages[0]["headers"]), messages[1:]


@pytest.mark.parametrize("size", [0, 1, CHUNK, CHUNK + 1, 20 * CHUNK])
def test_a_download_is_whole_and_ends_with_its_last_byte(size):
    content = bytes(range(251)) * (size // 251) + bytes(size % 251)
    parts = (content[at : at + 1000] for at in range(0, size, 1000))
    headers, messages = answer_with(StreamingHttpResponse(parts))
    assert b"".join(message["body"] for message in messages) == content
    assert int(headers.get(b"Content-Length", 0)) == size
    assert [bool(m.get("more_body")) for m in messages] == [True] * (len(messages) - 1) + [False]
    assert messages[-1]["body"] or not size


def test_a_download_that_fails_sends_no_part_of_itself():
    def parts():
        yield b"x" * 3 * CHUNK
        raise OperationalError

    with pytest.raises(OperationalError):
        answer_with(StreamingHttpResponse(parts()))


def test_clients_that_read_nothing_hold_no_thread(settings):
    pages = Pages()
    pages.get_response = lambda request: StreamingHttpResponse([b"x" * 3 * CHUNK])

    async def scenario():
        started = asyncio.Semaphore(0)

        async def never_read(message):
            started.release()
            await asyncio.Event().wait()

        count = 3 * settings.STAFF_PAGE_THREADS
        stuck = [
            asyncio.create_task(pages(scope("/api/"), no_body, never_read)) for _ in range(count)
        ]
        for _ in stuck:
            await asyncio.wait_for(started.acquire(), 30)
        return sum(not task.done() for task in stuck)

    assert asyncio.run(scenario()) == 3 * settings.STAFF_PAGE_THREADS


@pytest.mark.django_db
def test_without_its_database_a_page_keeps_the_form(client, admin_client, monkeypatch):
    def fail(*arguments, **options):
        raise OperationalError("host db.internal is away")

    study = make_study()
    monkeypatch.setattr("crowd.views.participant_with", fail)
    monkeypatch.setattr("webapp.api.studies.StudyViewSet.list", fail)
    page, api = client.get(f"/s/{study.link_key}/"), admin_client.get("/api/studies/")
    assert (page.status_code, page["Retry-After"], api.status_code) == (503, "5", 503)
    assert (page["Refresh"], "tries again by itself" in page.text) == ("5", True)
    sent = client.post(f"/s/{study.link_key}/write/", {"text": 'My "story"'})
    assert 'name="text" value="My &quot;story&quot;"' in sent.text
    assert (sent.status_code, "Refresh" in sent) == (503, False)
    assert "db.internal" not in page.text + api.json()["detail"]


def test_entries_that_wait_for_prolific_hold_up_no_other_page(settings):
    pages, prolific_answers = Pages(), threading.Event()

    def page(request):
        assert not request.GET or prolific_answers.wait(30)
        return HttpResponse()

    async def ignore(message):
        pass

    async def scenario():
        entries = [
            asyncio.create_task(pages(scope("/s/", b"PROLIFIC_PID=1"), no_body, ignore))
            for _ in range(2 * settings.PROLIFIC_ENTRY_THREADS)
        ]
        await asyncio.sleep(0)
        await pages(scope("/s/"), no_body, ignore)
        waiting = sum(not entry.done() for entry in entries)
        prolific_answers.set()
        await asyncio.gather(*entries)
        return waiting

    pages.get_response = page
    assert asyncio.run(scenario()) == 2 * settings.PROLIFIC_ENTRY_THREADS
