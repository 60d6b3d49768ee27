"""The participant's side, for bots and people, and the controls that only a stand-in has."""

from html import escape

from aiohttp.web import Application, Request, Response, RouteTableDef, json_response

from webapp.standin import entry, money, studies, submissions
from webapp.standin.middleware import FAULTS, STORE, body
from webapp.standin.records import Rates, Refusal, Study, Submission, currency_of
from webapp.standin.store import Store

COOKIE = "standin_participant"  # cookies ignore ports, so Epithet on this host sees it too
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Stand-in for Prolific</title>
<style>
body {{ font: 1rem/1.5 system-ui; max-width: 40rem; margin: 2rem auto; padding: 0 1rem }}
button {{ font: inherit; padding: .6rem 1rem }}
</style>
<main>
<h1>Stand-in for Prolific</h1>
<p>This is not Prolific. It is for rehearsals: nobody is recruited and no real money moves.</p>
{}
</main>
</html>"""
STRANGER = "This browser has not taken a study here."
routes = RouteTableDef()


@routes.get("/")
async def home(request: Request) -> Response:
    store = request.app[STORE]
    published = [_card(store, study) for study in store.studies if study.status == "ACTIVE"]
    return _page("".join(reversed(published)) or "<p>No study is taking people just now.</p>")


@routes.post("/studies/{id}/take")
async def take(request: Request) -> Response:
    """Answers a bot with JSON, and sends the home page's button on to the study."""
    store, by_hand = request.app[STORE], "go" in request.query
    participant_id = None if by_hand else (await body(request)).get("participant_id")
    try:
        taken = submissions.take(store, store.studies[request.match_info["id"]], participant_id)
    except Refusal as refusal:
        if by_hand:
            return _message(str(refusal), refusal.status)
        raise
    ticket = entry.ticket(store, taken)
    onward = Response(status=303, headers={"Location": ticket["url"]})
    response = onward if by_hand else json_response(ticket)
    response.set_cookie(COOKIE, taken.participant, httponly=True, samesite="Lax")
    return response


@routes.get("/submissions")
async def own_submission(request: Request) -> Response:
    if not (own := _latest(request)):
        return _message(STRANGER, 401)
    give_back = f'<form method="post" action="/submissions/{own.id}/return"><button>Return it'
    return _page(f"<p>Your submission is {own.status.lower()}.</p>{give_back}</button></form>")


@routes.get("/submissions/complete")
async def complete(request: Request) -> Response:
    if not (own := _latest(request)):
        return _message(STRANGER, 401)
    try:
        done = submissions.complete(request.app[STORE], own, request.query.get("cc", ""))
    except Refusal as refusal:
        return _message(str(refusal), refusal.status)
    return _message(f"Code {done.entered_code} received. Your submission is {done.status.lower()}.")


@routes.post("/submissions/{id}/{end:return|time-out}")
async def end(request: Request) -> Response:
    store = request.app[STORE]
    act = submissions.give_back if request.match_info["end"] == "return" else submissions.time_out
    return json_response({"status": act(store, store.submissions[request.match_info["id"]]).status})


@routes.get("/totals")
async def show_totals(request: Request) -> Response:
    return json_response(totals(request.app, request.query.getall("study", [])))


@routes.put("/faults")
async def put_faults(request: Request) -> Response:
    return json_response(request.app[FAULTS].set(await body(request)))


@routes.put("/rates")
async def put_rates(request: Request) -> Response:
    return json_response(set_rates(request.app[STORE], await body(request)))


def totals(app: Application, study_ids: list[str]) -> dict:
    """Money is for the given studies; faults and calls are for the server since it started."""
    counts = {"faults": dict(app[FAULTS].counts), "calls": dict(app[FAULTS].calls)}
    return money.totals(app[STORE], study_ids) | counts


def set_rates(store: Store, fields: dict) -> dict:
    """For studies created from now on, unless they bring their own `standin_rates`."""
    return store.set("rates", Rates.model_validate(fields).model_dump(mode="json"))


def _latest(request: Request) -> Submission | None:
    store, who = request.app[STORE], request.cookies.get(COOKIE)
    return [None, *(each for each in store.submissions if each.participant == who)][-1]


def _card(store: Store, study: Study) -> str:
    currency, spent = currency_of(study.workspace), money.totals(store, [study.id])
    names = ("rewards", "bonuses", "fees", "tax", "total", "pending")
    return f"""<h2>{escape(study.name)}</h2>
<p>{study.reward / 100:.2f} {currency} for {study.estimated_completion_time} minutes.
Places: {study.total_available_places}. Status: {studies.status_of(store, study).lower()}.</p>
<form method="post" action="/studies/{study.id}/take?go"><button>Take part</button></form>
<p>Paid in {currency}: {", ".join(f"{name} {spent[name] / 100:.2f}" for name in names)}.</p>"""


def _message(text: str, status: int = 200) -> Response:
    return _page(f'<p>{escape(text)}</p><p><a href="/">Back to the studies</a></p>', status)


def _page(content: str, status: int = 200) -> Response:
    return Response(text=PAGE.format(content), status=status, content_type="text/html")
