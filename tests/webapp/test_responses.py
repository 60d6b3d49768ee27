import asyncio

import pytest

from webapp.responses import ending_with_last_byte


@pytest.mark.parametrize(
    ("pieces", "sent"),
    [
        ([b"a", b""], [(b"a", False)]),
        ([b"a", b"", b"b", b""], [(b"a", True), (b"b", False)]),
        ([b"a", b"b"], [(b"a", True), (b"b", False)]),
        ([b""], [(b"", False)]),
    ],
)
def test_a_response_ends_with_its_last_byte(pieces, sent):
    messages = []

    async def app(scope, receive, send):
        await send({"type": "http.response.start"})
        for number, body in enumerate(pieces, 1):
            more = number < len(pieces)
            await send({"type": "http.response.body", "body": body, "more_body": more})

    async def send(message):
        messages.append(message)

    asyncio.run(ending_with_last_byte(app)({}, None, send))
    assert messages[0] == {"type": "http.response.start"}
    assert [(message["body"], message["more_body"]) for message in messages[1:]] == sent
