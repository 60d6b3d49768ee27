"""The researcher's side: the part of Prolific's API that Epithet calls.

A route's name is what `StandIn.next_call` knows it by.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from functools import partial

from aiohttp.web import AppKey, Request, Response, RouteTableDef, json_response

from webapp.standin import entry, money, studies, submissions
from webapp.standin.middleware import FAULTS, STORE, body, page_of
from webapp.standin.records import (
    Charge,
    Project,
    Refusal,
    Study,
    Submission,
    Subscription,
    currency_of,
    new_id,
)

PAYING = AppKey("paying", set[str])  # workspaces with a payment in progress
routes = RouteTableDef()


@routes.get("/.well-known/study/jwks.json", name="keys")
async def keys(request: Request) -> Response:
    return json_response(entry.public_keys(request.app[STORE]))


@routes.get("/api/v1/workspaces/{id}/balance/", name="workspace")
async def balance(request: Request) -> Response:
    id = request.match_info["id"]
    available = money.available_balance(request.app[STORE], id)
    return json_response({"currency_code": currency_of(id), "available_balance": available})


@routes.get("/api/v1/workspaces/{id}/projects/", name="projects")
async def projects(request: Request) -> Response:
    currency_of(id := request.match_info["id"])
    rows = [each for each in request.app[STORE].projects if each.workspace == id]
    return _listing(request, rows, Project.model_dump)


@routes.post("/api/v1/workspaces/{id}/projects/", name="create_project")
async def create_project(request: Request) -> Response:
    currency_of(id := request.match_info["id"])
    project = Project(workspace=id, title=(await body(request, "title"))["title"])
    return json_response(request.app[STORE].projects.put(project).model_dump(), status=201)


@routes.get("/api/v1/studies/", name="studies")
@routes.get("/api/v1/projects/{id}/studies/", name="project_studies")
async def list_studies(request: Request) -> Response:
    store, project = request.app[STORE], request.match_info.get("id")
    rows = [each for each in store.studies if not project or each.project == project]
    return _listing(request, rows, partial(_show_study, request))


@routes.post("/api/v1/studies/", name="create_study")
async def create_study(request: Request) -> Response:
    created = studies.create(request.app[STORE], await body(request))
    return json_response(_show_study(request, created), status=201)


@routes.get("/api/v1/studies/{id}/", name="study")
async def study(request: Request) -> Response:
    return json_response(_show_study(request, _study(request)))


@routes.patch("/api/v1/studies/{id}/", name="update_study")
async def update_study(request: Request) -> Response:
    fields = await body(request)
    changed = studies.update(request.app[STORE], _study(request), fields)
    return json_response(_show_study(request, changed))


@routes.post("/api/v1/studies/{id}/transition/", name="transition_study")
async def transition_study(request: Request) -> Response:
    action = (await body(request, "action"))["action"]
    changed = studies.transition(request.app[STORE], _study(request), action)
    return json_response(_show_study(request, changed))


@routes.get("/api/v1/studies/{id}/cost/", name="cost")
async def cost(request: Request) -> Response:
    currency = currency_of(_study(request).workspace)

    def breakdown(charge: Charge) -> dict:
        parts = {"rewards": charge.amount, "fees": charge.fees, "tax": charge.vat}
        return {name: {"amount": cents, "currency": currency} for name, cents in parts.items()}

    rewards, bonuses = money.spent(request.app[STORE], [_study(request).id])
    return json_response({"rewards": breakdown(rewards), "bonuses": breakdown(bonuses)})


@routes.get("/api/v1/submissions/", name="submissions")
async def list_submissions(request: Request) -> Response:
    store = request.app[STORE]
    rows = store.submissions_of(store.studies[request.query.get("study", "")].id)

    def show(row: Submission) -> dict:
        return {**_show(row), "participant_id": row.participant, "study_code": row.entered_code}

    return _listing(request, rows, show)


@routes.post("/api/v1/submissions/bonus-payments/", name="quote")
async def quote(request: Request) -> Response:
    store, fields = request.app[STORE], await body(request, "study_id", "csv_bonuses")
    made = money.quote_bonuses(store, store.studies[fields["study_id"]], fields["csv_bonuses"])
    amounts = {**made.charge.model_dump(), "total_amount": made.charge.total}
    doubles = {name: float(cents) for name, cents in amounts.items()}
    return json_response({"id": made.id, "study": made.study, **doubles}, status=201)


@routes.post("/api/v1/bulk-bonus-payments/{id}/pay/", name="pay")
async def pay(request: Request) -> Response:
    store = request.app[STORE]
    batch = store.quotes[request.match_info["id"]]
    async with _paying(request, batch.study):
        money.pay_bonuses(store, batch, request.app[FAULTS].plan.bonus_delay)
    return json_response("The bonuses will be paid asynchronously.", status=202)


@routes.get("/api/v1/submissions/{id}/", name="submission")
async def submission(request: Request) -> Response:
    row = _submission(request)
    return json_response({**_show_whole(row), "bonus_payments": row.bonus_payments})


@routes.post("/api/v1/submissions/{id}/transition/", name="approve")
async def approve(request: Request) -> Response:
    if (await body(request, "action"))["action"] != "APPROVE":
        raise Refusal({"action": ["The stand-in knows only APPROVE."]})
    row = _submission(request)
    async with _paying(request, row.study_id):
        return json_response(_show_whole(submissions.approve(request.app[STORE], row)))


@routes.post("/api/v1/submissions/{id}/request-return/", name="request_return")
async def request_return(request: Request) -> Response:
    await body(request, "request_return_reasons")
    row = submissions.request_return(request.app[STORE], _submission(request))
    return json_response(_show_whole(row))


@routes.post("/api/v1/messages/", name="message")
async def message(request: Request) -> Response:
    await body(request, "recipient_id", "body", "study_id")
    return Response(status=204)


@routes.post("/api/v1/hooks/secrets/", name="new_hook_secret")
async def new_hook_secret(request: Request) -> Response:
    currency_of(id := (await body(request, "workspace_id"))["workspace_id"])
    value = request.app[STORE].set(f"secret:{id}", new_id())
    return json_response({"id": new_id(), "value": value, "workspace_id": id}, status=201)


@routes.get("/api/v1/hooks/subscriptions/", name="subscriptions")
async def subscriptions(request: Request) -> Response:
    enabled = request.query.get("is_enabled", "true") == "true"
    rows = [
        each
        for each in request.app[STORE].subscriptions
        if each.is_enabled == enabled
        and request.query.get("workspace_id") in (None, each.workspace_id)
    ]
    return _listing(request, rows, _show_subscription)


@routes.post("/api/v1/hooks/subscriptions/", name="subscribe")
async def subscribe(request: Request) -> Response:
    store, names = request.app[STORE], ("workspace_id", "event_type", "target_url")
    fields = await body(request, *names)
    if not store.setting(f"secret:{fields['workspace_id']}"):
        raise Refusal("Create a secret for the workspace first.")
    row = store.subscriptions.put(Subscription(**{name: fields[name] for name in names}))
    headers = {"X-Hook-Secret": row.confirmation}
    return json_response(_show_subscription(row), status=201, headers=headers)


@routes.post("/api/v1/hooks/subscriptions/{id}/", name="confirm_subscription")
async def confirm_subscription(request: Request) -> Response:
    secret, table = (await body(request, "secret"))["secret"], request.app[STORE].subscriptions
    row = table[request.match_info["id"]]
    if secret != row.confirmation:
        raise Refusal({"secret": ["This is not the subscription's X-Hook-Secret."]})
    row.is_enabled = True
    return json_response(_show_subscription(table.put(row)))


@routes.delete("/api/v1/hooks/subscriptions/{id}/", name="unsubscribe")
async def unsubscribe(request: Request) -> Response:
    request.app[STORE].subscriptions.delete(request.match_info["id"])
    return Response(status=204)


@asynccontextmanager
async def _paying(request: Request, study_id: str) -> AsyncIterator[None]:
    workspace, paying = request.app[STORE].studies[study_id].workspace, request.app[PAYING]
    if workspace in paying:
        request.app[FAULTS].counts["concurrent_payment"] += 1
        raise Refusal("Another payment is in progress in this workspace.", 429)
    paying.add(workspace)
    try:
        await asyncio.sleep(request.app[FAULTS].plan.payment_seconds)
        yield
    finally:
        paying.remove(workspace)


def _study(request: Request) -> Study:
    return request.app[STORE].studies[request.match_info["id"]]


def _submission(request: Request) -> Submission:
    return request.app[STORE].submissions[request.match_info["id"]]


def _listing(request: Request, rows: list, show: Callable[..., dict]) -> Response:
    page, paging = page_of(request, rows)
    return json_response({"results": [show(row) for row in page], **paging})


def _show_study(request: Request, row: Study) -> dict:
    return row.model_dump(mode="json") | {
        "status": studies.status_of(request.app[STORE], row),
        "total_cost": row.total_available_places * money.price(row).total,
    }


def _show_subscription(row: Subscription) -> dict:
    return row.model_dump(exclude={"confirmation"})


def _show(row: Submission) -> dict:
    times = {
        "started_at": row.started,
        "completed_at": row.completed,
        "return_requested": row.return_requested,
    }
    dates = {name: at and datetime.fromtimestamp(at, UTC).isoformat() for name, at in times.items()}
    return {"id": row.id, "status": row.status, **dates}


def _show_whole(row: Submission) -> dict:
    return _show(row) | row.model_dump(include={"participant", "study_id", "entered_code"})
