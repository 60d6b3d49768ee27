"""What the stand-in remembers. Field names and statuses are Prolific's; amounts are in cents."""

import re
import secrets
from decimal import ROUND_HALF_UP, Decimal
from typing import Any, Literal

from pydantic import BaseModel, Field

TOKEN = "stand-in-token"
WORKSPACE_ID = "stand-in"  # in GBP; "stand-in-EUR" is in euros, and so on

Status = Literal[
    "RESERVED",
    "ACTIVE",
    "TIMED-OUT",
    "AWAITING REVIEW",
    "APPROVED",
    "RETURNED",
    "REJECTED",
    "SCREENED OUT",
]


class Refusal(Exception):
    """An error answer. As at Prolific, `detail` is text or a map of fields to complaints."""

    def __init__(self, detail: str | dict[str, list[str]], status: int = 400) -> None:
        super().__init__(detail)
        self.detail, self.status = detail, status


def new_id() -> str:
    return secrets.token_hex(12)


def currency_of(workspace_id: str) -> str:
    if not (match := re.fullmatch(f"{WORKSPACE_ID}(?:-([A-Z]{{3}}))?", workspace_id)):
        raise Refusal("No such workspace.", 404)
    return match[1] or "GBP"


class Charge(BaseModel):
    amount: int
    fees: int
    vat: int

    @property
    def total(self) -> int:
        return self.amount + self.fees + self.vat


class Rates(BaseModel, extra="forbid"):
    fee_percent: Decimal = Field(default=Decimal("33.33"), ge=0)
    vat_percent: Decimal = Field(default=Decimal(20), ge=0)  # on the fee

    def charge(self, amount: int) -> Charge:
        fees = int((amount * self.fee_percent / 100).to_integral_value(ROUND_HALF_UP))
        vat = int((fees * self.vat_percent / 100).to_integral_value(ROUND_HALF_UP))
        return Charge(amount=amount, fees=fees, vat=vat)


class Record(BaseModel):
    id: str = Field(default_factory=new_id)


class Project(Record):
    workspace: str
    title: str


class Action(BaseModel, extra="allow"):
    action: Literal[
        "AUTOMATICALLY_APPROVE", "MANUALLY_REVIEW", "REQUEST_RETURN", "ADD_TO_PARTICIPANT_GROUP"
    ]
    return_reason: str = ""


class CompletionCode(BaseModel, extra="allow"):
    code: str = Field(min_length=1)
    code_type: str
    actions: list[Action]


class Filter(BaseModel, extra="allow"):
    filter_id: str
    selected_values: list[str] = []


class Study(Record, extra="allow"):
    status: str = "UNPUBLISHED"
    workspace: str = WORKSPACE_ID
    project: str | None = None
    name: str = Field(min_length=1)
    internal_name: str | None = None
    description: str = Field(min_length=1)
    external_study_url: str = Field(pattern=r"^https?://\S+$")
    is_external_study_url_secure: bool = False
    prolific_id_option: Literal["question", "url_parameters", "not_required"]
    completion_codes: list[CompletionCode] = Field(min_length=1)
    total_available_places: int = Field(gt=0)
    estimated_completion_time: int = Field(gt=0)  # minutes
    maximum_allowed_time: int = 0
    reward: int
    filters: list[Filter] = []
    standin_rates: Rates  # the one field that Prolific lacks


class Submission(Record):
    study_id: str
    participant: str = Field(pattern="^[A-Za-z0-9_-]{1,64}$")
    status: Status = "ACTIVE"
    started: float
    completed: float | None = None
    return_requested: float | None = None
    entered_code: str | None = None
    bonus_payments: list[int] = []


class Quote(Record):
    study: str
    lines: list[tuple[str, int]]  # submission id, cents
    charge: Charge


class Payment(Record):
    """One accepted pay call."""

    quote: Quote
    due: float
    landed: bool = False


class Subscription(Record):
    workspace_id: str
    event_type: str
    target_url: str = Field(pattern=r"^https?://\S+$")
    is_enabled: bool = False
    confirmation: str = Field(default_factory=new_id, repr=False)


class Setting(Record):
    value: Any
