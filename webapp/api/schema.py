"""Adds to the OpenAPI schema the answers that are not a success."""

from typing import Any

SHAPES = "#/components/schemas/"
REFUSAL = {
    "type": "object",
    "required": ["detail"],
    "properties": {
        "detail": {"type": "string", "description": "For people."},
        "reason": {"type": "string", "description": "For programs."},
    },
}
INVALID = {"type": "object", "description": "What is wrong, by field or under `detail`."}
ALWAYS = {
    400: "The input is not valid.",
    401: "There is no valid token.",
    403: "Your role may not do this.",
    404: "There is no such thing or page.",
    409: "It cannot be done as things stand.",
    429: "Too many requests. `Retry-After` says when to go on.",
    503: "The database does not answer. Try again.",
}
WHEN_SENDING = {
    408: "The request took too long to arrive.",
    413: "The request is too large.",
    415: "Send JSON or a form, and no files.",
    502: "The recruiter failed.",
}


def add_refusals(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    result["components"]["schemas"] |= {"Refusal": REFUSAL, "Invalid": INVALID}
    for operations in result["paths"].values():
        for method, operation in operations.items():
            for status, meaning in (ALWAYS if method == "get" else ALWAYS | WHEN_SENDING).items():
                shape = "Invalid" if status == 400 else "Refusal"
                content = {"application/json": {"schema": {"$ref": SHAPES + shape}}}
                operation["responses"][str(status)] = {"description": meaning, "content": content}
    return result
