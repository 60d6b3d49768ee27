"""The stand-in's controls. It runs inside the web server, so they are reached over HTTP."""

import time
from collections import Counter
from typing import Any

import httpx

from crowd.errors import Refused
from crowd.models import Study
from crowd.recruiters.prolific.recruiter import StandIn
from webapp.rehearsal.server import START_SECONDS, answers

# A payout makes few pay calls, so most of those go wrong.
FAULTS = {
    "fail": 0.05,
    "throttle": 0.03,
    "lose": 0.05,
    "lose_pay": 0.4,
    "drop_pay": 0.2,
    "repeat_hooks": 0.3,
    "reorder_hooks": 0.2,
    "drop_hooks": 0.1,
    "hang_seconds": 1,
}


class Controls:
    def __init__(self, study: Study) -> None:
        self.study = study
        give_up_at = time.monotonic() + START_SECONDS
        while not answers(url := StandIn(study).app_url):
            if time.monotonic() > give_up_at:
                raise Refused("The server did not start the stand-in for Prolific.")
            time.sleep(0.1)
        self.url = url
        self.earlier_faults = Counter(self.totals()["faults"])

    def start_faults(self, seed: int) -> None:
        self._call("PUT", "/faults", json=FAULTS | {"seed": seed})

    def end_faults(self) -> None:
        self._call("PUT", "/faults", json={})

    def faults_injected(self) -> dict[str, int]:
        return dict(sorted((Counter(self.totals()["faults"]) - self.earlier_faults).items()))

    def totals(self) -> dict[str, Any]:
        ids = self.study.postings.exclude(remote_id="").values_list("remote_id", flat=True)
        totals = self._call("GET", "/totals", params={"study": list(ids)})
        # Asked about no study, it answers for all.
        return totals if ids else {"faults": totals["faults"]}

    def _call(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        try:
            answer = httpx.request(method, self.url + path, trust_env=False, timeout=30, **options)
            return answer.raise_for_status().json()
        except httpx.HTTPError as error:
            raise Refused(f"The stand-in for Prolific did not answer: {error}") from None
