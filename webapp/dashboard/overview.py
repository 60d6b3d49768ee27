"""All that the dashboard shows, cut to what the viewer may see."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from crowd.models import Role, Study
from stories.selectors import tally_of
from webapp.dashboard import alerts
from webapp.dashboard.alerts import Alert
from webapp.dashboard.finances import Finances, finances_of
from webapp.dashboard.forecast import Forecast, forecast
from webapp.dashboard.history import Moment
from webapp.dashboard.measures import Funnel, Success, measures_of
from webapp.dashboard.present import Backlog, Presence, backlog_of, presence_of

SEE_STUDY, SEE_MONEY, SET_LIMITS = "crowd.view_study", "crowd.view_entry", "crowd.change_study"


@dataclass(frozen=True)
class Headway:
    done: int
    target: int
    over_time: list[Moment]


@dataclass(frozen=True)
class Dashboard:
    """`counted_at` is the time of the slower figures: history, forecast, funnels and success."""

    counted_at: datetime
    alerts: list[Alert]
    stories: Headway
    expressions: Headway
    presence: Presence
    backlog: Backlog
    funnels: list[Funnel]
    success: list[Success]
    waiting_share: float | None
    forecast: Forecast
    money: Finances | None

    @property
    def has_begun(self) -> bool:
        return any(funnel.consented for funnel in self.funnels)


def shows_money(study: Study, user: Any) -> bool:
    return study.is_recruited and user.has_perm(SEE_MONEY)


def forecast_for(study: Study, user: Any, **asked: Any) -> Forecast:
    result = forecast(study, measures_of(study), **asked)
    return result if shows_money(study, user) else replace(result, cost=None)


def dashboard_for(study: Study, user: Any) -> Dashboard:
    measures, tally, outlook = measures_of(study), tally_of(study), forecast_for(study, user)
    money = finances_of(study, measures) if shows_money(study, user) else None
    found = [
        *(alerts.admin_alerts(study) if user.has_perm(SEE_MONEY) else []),
        *(alerts.outlook_alerts(study, money, outlook) if money else []),
        *(alerts.review_alerts(study) if user.has_perm("review.view_case") else []),
    ]
    return Dashboard(
        counted_at=measures.counted_at,
        alerts=sorted(found, key=lambda alert: not alert.urgent),
        stories=Headway(tally.stories, outlook.stories, measures.stories),
        expressions=Headway(tally.verified, outlook.expressions, measures.expressions),
        presence=presence_of(study),
        backlog=backlog_of(study, measures.crowds[Role.PLAY]),
        funnels=measures.funnels,
        success=measures.success,
        waiting_share=measures.waiting_share,
        forecast=outlook,
        money=money,
    )
