import httpx
import pytest

from crowd.recruiters.prolific import api as client
from webapp.standin import TOKEN

ENTRY = (
    "http://127.0.0.1/enter/?job=1&PROLIFIC_PID={{%PROLIFIC_PID%}}"
    "&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
)
DRAFT = {
    "name": "Stories",
    "description": "Play a game.",
    "external_study_url": ENTRY,
    "prolific_id_option": "url_parameters",
    "total_available_places": 50,
    "estimated_completion_time": 9,
    "reward": 150,
    "completion_codes": [
        {"code": "DONE", "code_type": "COMPLETED", "actions": [{"action": "MANUALLY_REVIEW"}]},
        {"code": "AUTO", "code_type": "OTHER", "actions": [{"action": "AUTOMATICALLY_APPROVE"}]},
        {
            "code": "NO",
            "code_type": "NO_CONSENT",
            "actions": [{"action": "REQUEST_RETURN", "return_reason": "No consent"}],
        },
    ],
}


def publish(api, **fields):
    return api.transition_study(api.create_study(**DRAFT | fields).id, "PUBLISH").id


def finish(standin, study, code="DONE"):
    id = standin.take(study)["submission_id"]
    standin.complete(id, code)
    return id


@pytest.fixture
def api(standin):
    return client.ProlificApi(standin.url, TOKEN)


@pytest.fixture
def study(api):
    return publish(api)


@pytest.fixture
def http(standin):
    headers = {"Authorization": f"Token {TOKEN}"}
    with httpx.Client(base_url=standin.url, headers=headers, trust_env=False) as session:
        yield session
