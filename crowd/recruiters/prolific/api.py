"""A client for Prolific's REST API. Amounts are in cents, and errors say whether a call acted."""

import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Annotated, Any

import httpx
import jwt
from pydantic import AfterValidator, AliasChoices, BaseModel, BeforeValidator, Field

from crowd.recruiters.errors import AnswerLost, RecruiterError, Rejected, Unavailable

LOOPBACK = {"127.0.0.1", "localhost", "::1"}
PAUSES = (0.1, 0.3, 0.9, 1.5)  # seconds before each retry, unless Retry-After asks for more
MOST_WAITING = 5.0  # seconds of pauses in one call
PAGE_SIZE = 500
SECRET_PIECE = 10  # characters
PROJECT_TITLE = "Epithet"
HOOK_EVENT = "submission.status.change"
KEYS_LIFE, KEYS_REST = 24 * 3600, 60  # seconds
ENDED = {"AWAITING_REVIEW", "COMPLETED"}  # a study whose places are all finished ends by itself
ACHIEVED = {"PUBLISH": {"ACTIVE"}, "START": {"ACTIVE"}, "PAUSE": {"PAUSED", *ENDED}, "STOP": ENDED}


Status = Annotated[str, AfterValidator(lambda text: re.sub("[ -]", "_", text.upper()))]
# Prolific's schema makes amounts doubles.
Cents = Annotated[int, BeforeValidator(lambda n: round(n) if isinstance(n, float) else n)]


class Submission(BaseModel, frozen=True):
    id: str
    participant_id: str = Field(validation_alias=AliasChoices("participant_id", "participant"))
    study_id: str
    status: Status
    bonus_payments: list[Cents] = []  # only `submission()` fills this


class BonusQuote(BaseModel, frozen=True):
    id: str
    amount: Cents
    fees: Cents = 0
    vat: Cents = 0
    total_amount: Cents


class RemoteStudy(BaseModel, frozen=True):
    id: str
    status: Status
    total_available_places: int
    total_cost: Cents = 0  # of all its places, with fees
    internal_name: str | None = None


class Workspace(BaseModel, frozen=True):
    id: str
    currency: str = Field(validation_alias=AliasChoices("currency", "currency_code"))
    available_balance: Cents


class Cost(BaseModel, frozen=True):
    rewards: Cents
    bonuses: Cents
    fees: Cents
    tax: Cents


class ProlificApi:
    """Safe to share between threads."""

    def __init__(self, base_url: str, token: str, *, timeout: float = 30) -> None:
        url = httpx.URL(base_url)
        if url.scheme != "https" and url.host not in LOOPBACK:
            raise RecruiterError("Prolific's address must start with https://, to hide the token.")
        self._token, self._timeout = token.strip(), timeout
        self._http = httpx.Client(
            base_url=url,
            timeout=timeout,
            trust_env=url.host not in LOOPBACK,
            # A kept connection that had gone stale would make a payment's outcome unknown.
            limits=httpx.Limits(max_keepalive_connections=0),
        )
        self._keys: jwt.PyJWKSet | None = None
        self._keys_fetched = self._keys_asked = float("-inf")
        self._keys_lock = threading.Lock()

    def workspace(self, workspace_id: str) -> Workspace:
        path = f"workspaces/{_id(workspace_id)}/balance/"
        return self._call("GET", path, _as(Workspace, id=workspace_id))

    def default_project(self, workspace_id: str) -> str:
        """The id of the workspace's Epithet project, for a study's `project` field."""
        path = f"workspaces/{_id(workspace_id)}/projects/"
        for project in self._pages(path):
            if project.get("title") == PROJECT_TITLE:
                return project["id"]
        return self._call("POST", path, _field("id"), {"title": PROJECT_TITLE}, once=True)

    def create_study(self, **fields: Any) -> RemoteStudy:
        return self._call("POST", "studies/", _as(RemoteStudy), fields, once=True)

    def find_study(self, internal_name: str, project: str | None = None) -> RemoteStudy | None:
        """Look for a study whose creation went unanswered, in one project or in all."""
        path = f"projects/{_id(project)}/studies/" if project else "studies/"
        named = (row for row in self._pages(path) if row.get("internal_name") == internal_name)
        return next((self.study(row["id"]) for row in named), None)

    def study(self, id: str) -> RemoteStudy:
        return self._call("GET", f"studies/{_id(id)}/", _as(RemoteStudy))

    def update_study(self, id: str, **fields: Any) -> RemoteStudy:
        return self._call("PATCH", f"studies/{_id(id)}/", _as(RemoteStudy), fields)

    def transition_study(self, id: str, action: str) -> RemoteStudy:
        """PUBLISH, PAUSE, START or STOP. A study that is already there counts as done."""
        path = f"studies/{_id(id)}/transition/"
        try:
            return self._call("POST", path, _as(RemoteStudy), {"action": action})
        except Rejected:
            # An earlier try may have acted and lost its answer.
            if (study := self.study(id)).status in ACHIEVED.get(action, ()):
                return study
            raise

    def cost(self, study_id: str) -> Cost:
        return self._call("GET", f"studies/{_id(study_id)}/cost/", _read_cost)

    def submissions(self, study_id: str) -> Iterator[Submission]:
        # Oldest first, so that new arrivals do not shift the pages.
        read = partial(_with, Submission, study_id=study_id)
        return self._pages("submissions/", read, study=_id(study_id), ordering="started_at")

    def submission(self, id: str) -> Submission:
        return self._call("GET", f"submissions/{_id(id)}/", _as(Submission))

    def approve(self, submission_id: str) -> Submission:
        path = f"submissions/{_id(submission_id)}/transition/"
        return self._call("POST", path, _as(Submission), {"action": "APPROVE"})

    def request_return(self, submission_id: str, reason: str) -> None:
        path = f"submissions/{_id(submission_id)}/request-return/"
        self._call("POST", path, _ignore, {"request_return_reasons": [reason]}, once=True)

    def message(self, participant_id: str, study_id: str, text: str) -> None:
        body = {"recipient_id": participant_id, "study_id": study_id, "body": text}
        self._call("POST", "messages/", _ignore, body, once=True)

    def quote_bonuses(self, study_id: str, amounts: Mapping[str, int]) -> BonusQuote:
        """Price bonuses, given as cents by submission id (at most 200 advised). Pays nothing."""
        if not amounts or min(amounts.values()) <= 0:
            raise Rejected("A batch needs at least one bonus, each of a cent or more.")
        lines = [f"{_id(id)},{cents // 100}.{cents % 100:02d}" for id, cents in amounts.items()]
        body = {"study_id": study_id, "csv_bonuses": "\n".join(lines)}
        return self._call("POST", "submissions/bonus-payments/", _as(BonusQuote), body)

    def pay_bonuses(self, quote_id: str) -> None:
        """Prolific pays some minutes later, and pays again for every repeat of this call."""
        self._call("POST", f"bulk-bonus-payments/{_id(quote_id)}/pay/", _ignore, {}, once=True)

    def new_hook_secret(self, workspace_id: str) -> str:
        """Replaces the secret that signs all of the workspace's webhooks."""
        return self._call("POST", "hooks/secrets/", _field("value"), {"workspace_id": workspace_id})

    def subscribe(self, workspace_id: str, target_url: str) -> None:
        """Have submissions' changes sent to the URL. The workspace needs a secret first."""
        path = "hooks/subscriptions/"
        wanted = {"event_type": HOOK_EVENT, "target_url": target_url}

        def existing(enabled: bool) -> list[str]:
            rows = self._pages(path, workspace_id=workspace_id, is_enabled=enabled)
            return [_id(row["id"]) for row in rows if wanted.items() <= row.items()]

        if existing(enabled=True):
            return
        for id in existing(enabled=False):  # its confirmation secret cannot be read again
            self._call("DELETE", f"{path}{id}/", _ignore)
        body = {**wanted, "workspace_id": workspace_id}
        id, secret = self._call("POST", path, _read_subscription, body, once=True)
        self._call("POST", f"{path}{_id(id)}/", _ignore, {"secret": secret})

    def signing_keys(self, kid: str | None = None) -> jwt.PyJWKSet:
        """The keys for entry tokens: fetched daily, or at most once a minute to look for `kid`."""
        arrived = time.monotonic()
        with self._keys_lock:
            keys = self._keys
            known = keys is not None and kid in (None, *(key.key_id for key in keys.keys))
            fresh = known and arrived - self._keys_fetched < KEYS_LIFE
            # With no keys at all, only those who queued behind a failed fetch share its failure.
            if not fresh and arrived - self._keys_asked >= (KEYS_REST if keys else 0):
                with suppress(RecruiterError):
                    self._keys = self._call("GET", "/.well-known/study/jwks.json", _read_keys)
                self._keys_asked = time.monotonic()
                if self._keys is not keys:
                    self._keys_fetched = self._keys_asked
            if self._keys is None or (not known and self._keys_fetched < self._keys_asked):
                raise Unavailable("Prolific's signing keys could not be fetched.")
            return self._keys

    def _pages(self, path: str, read: Callable[[dict], Any] = dict, **query: Any) -> Iterator[Any]:
        def read_page(response: httpx.Response) -> tuple[dict[str, Any], bool]:
            page = response.json()
            # The schema promises no links; without them, read on until nothing new comes.
            last = "next" in page.get("_links", {}) and not page["_links"]["next"]["href"]
            return {row["id"]: read(row) for row in page["results"]}, last

        seen: set[str] = set()
        for number in count(1):
            params = {**query, "page": number, "page_size": PAGE_SIZE}
            try:
                rows, last = self._call("GET", path, read_page, params=params)
            except Rejected as error:
                if error.status == 404 and number > 1:
                    return
                raise
            new = [row for id, row in rows.items() if id not in seen]
            seen.update(rows)
            yield from new
            if last or not new:
                return

    def _call(
        self,
        method: str,
        path: str,
        read: Callable[[httpx.Response], Any],
        body: dict | None = None,
        *,
        params: dict | None = None,
        once: bool = False,
    ) -> Any:
        """Send, with retries. A `once` call is resent only if it certainly did nothing."""
        if not re.fullmatch("[!-~]+", self._token):  # httpx would quote a bad header in its error
            raise Rejected("The Prolific token is empty or has characters that no token has.", 401)
        url = path if path.startswith("/") else f"/api/v1/{path}"
        headers = {"Authorization": f"Token {self._token}"}
        secrets = [self._token, (body or {}).get("secret", "")]
        deadline, waited = time.monotonic() + self._timeout + MOST_WAITING, 0.0
        for pause in (*PAUSES, float("inf")):
            try:
                response = self._http.request(
                    method, url, json=body, params=params, headers=headers
                )
                if response.is_success:
                    return read(response)
            except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout) as error:
                cause = _without(secrets, f"Prolific cannot be reached: {error}")
                may_have_acted = False
            except httpx.HTTPError as error:
                cause, may_have_acted = f"Prolific did not answer ({type(error).__name__}).", True
            except (ValueError, LookupError, TypeError, AttributeError, jwt.PyJWTError):
                cause, may_have_acted = (
                    f"Prolific's answer to {method} {_mask(url)} is unreadable.",
                    True,
                )
            else:
                cause = _mask(_without(secrets, _cause(response)))[:500]
                if response.is_client_error and response.status_code != 429:
                    raise Rejected(cause, response.status_code)
                may_have_acted = response.status_code != 429
                if (asked := response.headers.get("Retry-After", "")).isdecimal():
                    pause = max(pause, float(asked))
            if once and may_have_acted:
                raise AnswerLost(cause)
            waited += pause
            if waited > MOST_WAITING or time.monotonic() > deadline:
                break
            time.sleep(pause)
        raise Unavailable(cause)


def _id(text: str) -> str:
    """Ids come from URLs and webhooks, and go into paths and CSV."""
    if not re.fullmatch("[A-Za-z0-9_-]{1,64}", text):
        raise Rejected("That is not a Prolific id.", 404)
    return text


def _mask(text: str) -> str:
    """Errors are stored and shown, and must not keep an id that is to be erased."""
    return re.sub(r"\b[0-9a-f]{24}\b", "[id]", text)


def _without(secrets: list[str], text: str) -> str:
    """Drop each word that holds a piece of a secret: an echo may be cut, escaped or recased."""
    pieces = {
        secret[start : start + SECRET_PIECE].lower()
        for secret in filter(None, secrets)
        for start in range(max(1, len(secret) - SECRET_PIECE + 1))
    }
    words = text.split(" ")
    return " ".join("[token]" if any(p in w.lower() for p in pieces) else w for w in words)


def _cause(response: httpx.Response) -> str:
    def words(detail: Any) -> str:
        if isinstance(detail, dict):
            return " ".join(f"{field}: {words(value)}" for field, value in detail.items())
        return " ".join(map(words, detail)) if isinstance(detail, list) else str(detail)

    try:
        error = response.json()
    except ValueError:
        error = response.reason_phrase
    for key in ("error", "detail", "title"):
        if isinstance(error, dict):
            error = error.get(key) or error
    return f"Prolific answered {response.status_code}: {words(error)}"


def _with(model: type[BaseModel], row: dict, **known: str) -> BaseModel:
    return model.model_validate({**row, **known})


def _as(model: type[BaseModel], **known: str) -> Callable[[httpx.Response], BaseModel]:
    return lambda response: _with(model, response.json(), **known)


def _field(name: str) -> Callable[[httpx.Response], str]:
    return lambda response: response.json()[name]


def _ignore(response: httpx.Response) -> None:
    """The status says it all."""


def _read_keys(response: httpx.Response) -> jwt.PyJWKSet:
    return jwt.PyJWKSet.from_dict(response.json())


def _read_subscription(response: httpx.Response) -> tuple[str, str]:
    answer = response.json()  # the schema shows a list here, and one subscription elsewhere
    return answer.get("results", [answer])[0]["id"], response.headers["X-Hook-Secret"]


def _read_cost(response: httpx.Response) -> Cost:
    answer = response.json()

    def total(item: str, *sections: str) -> Any:
        return sum((answer.get(s) or {}).get(item, {}).get("amount", 0) for s in sections)

    return Cost(
        rewards=total("rewards", "rewards"),
        bonuses=total("rewards", "bonuses"),
        fees=total("fees", "rewards", "bonuses"),
        tax=total("tax", "rewards", "bonuses"),
    )
