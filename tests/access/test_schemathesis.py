"""An admin sends the API what schemathesis makes of its schema, valid and not.

For a longer search: `FUZZ_EXAMPLES=300 make test ARGS=tests/access/test_schemathesis.py`
"""

import os
import re
import traceback

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections
from drf_spectacular.generators import SchemaGenerator
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from rest_framework.authtoken.models import Token
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.access.scene import undone
from tests.access.table import REQUESTS

pytestmark = pytest.mark.django_db

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 3))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture
def schema(standin, settings):
    settings.PROLIFIC_URL, settings.PROLIFIC_TOKEN = standin.url, ""  # never the real one
    schema = schemathesis.openapi.from_dict(SchemaGenerator().get_schema(public=True))
    schema.config.generation.update(with_security_parameters=False)
    schema.app = WSGIHandler()
    for signal in (request_started, request_finished):  # which would end the test's transaction
        signal.disconnect(close_old_connections)
    yield schema
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def known_good(operation, names):
    """The table's request, since made-up ids alone would never get past a 404."""
    route = re.sub(r"\{\w+\}", "*", operation.path)
    row = next(r for r in REQUESTS if (r.method.lower(), r.route) == (operation.method, route))
    url, _, query = row.url(names).partition("?")
    parts = zip(operation.path.split("/"), url.split("/"), strict=True)
    return operation.Case(
        path_parameters={name.strip("{}"): value for name, value in parts if name != value},
        query=dict([query.split("=")]) if query else {},
        **({"body": row.data(names), "media_type": "application/json"} if operation.body else {}),
    )


@st.composite
def cases(draw, operation, good):
    case = draw(st.one_of(*map(operation.as_strategy, GenerationMode)))
    if draw(st.integers(0, 3)) < 3:
        case.path_parameters = good.path_parameters
        if isinstance(case.body, dict) and good.body:
            case.body |= {key: good.body[key] for key in good.body if draw(st.integers(0, 3)) < 3}
    return case


@pytest.mark.timeout(300 + 30 * EXAMPLES)
def test_the_api_never_fails_and_answers_as_its_schema_says(scene, schema):
    headers = {"Authorization": f"Token {Token.objects.create(user=scene.lab.admin)}"}

    def call(case):
        with undone():
            return case.call_and_validate(headers=headers, checks=CHECKS)

    faults = []
    for operation in (result.ok() for result in schema.get_all_operations()):
        good = known_good(operation, scene.names)

        @settings(max_examples=EXAMPLES, suppress_health_check=HealthCheck, phases=[Phase.generate])
        @given(cases(operation, good))
        def search(case):
            call(case)

        print(operation.label)
        try:
            assert call(good).status_code < 300
            search()
        except (Exception, BaseExceptionGroup):
            faults.append(operation.label)
            traceback.print_exc(limit=-3)
    assert faults == []
