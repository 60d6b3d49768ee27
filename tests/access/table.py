"""Reads table.txt, and compares it with what the server really offers."""

import re
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import get_args

import yaml
from django.urls import URLResolver, get_resolver

from game.frames import Message
from webapp.operations.endpoints import ENDPOINTS

STAFF = ["roleless", "researcher", "reviewer", "admin"]
ROLES = ["anonymous", "participant", "outsider", "deactivated", *STAFF]
MONITOR = "monitor"
GROUPS = {"anyone": ROLES, "staff": STAFF, "nobody": []}
SOCKET = "/s/*/socket/"
INNERMOST_BRACES = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True)
class Row:
    method: str  # or a socket message's type
    address: str
    allowed: frozenset[str]
    sent: str = ""
    changes: bool = False

    def __str__(self):
        return f"{self.method} {self.address}"

    @property
    def route(self):
        return re.sub(r"\$\w+", "*", self.address.partition("?")[0])

    def url(self, names):
        return Template(self.address).substitute(names)

    def data(self, names):
        return yaml.safe_load(Template(self.sent).substitute(names)) or {}


def expand(text):
    if not (braces := INNERMOST_BRACES.search(text)):
        return [text]
    before, after = text[: braces.start()], text[braces.end() :]
    parts = (expand(before + part + after) for part in braces[1].split(","))
    return list(dict.fromkeys(result for results in parts for result in results))


def read_table():
    text = Path(__file__).with_suffix(".txt").read_text()
    for line, name, meaning in re.findall(r"^((\w+) = (.*))$", text, re.MULTILINE):
        text = text.replace(line, "").replace(name, meaning)
    for line in re.findall(r"^\w.*", text, re.MULTILINE):
        methods, who, addresses, sent = [*re.split(r"  +", line), ""][:4]
        allowed = frozenset(role for word in who.split() for role in GROUPS.get(word, [word]))
        assert allowed <= {*ROLES, MONITOR}, line
        for address in expand(addresses):
            for method in methods.split():
                reads = method == "GET"
                changes = not (reads or method.endswith("?"))
                yield Row(method.rstrip("?"), address, allowed, "" if reads else sent, changes)


def offered(patterns=None, messages=Message):
    """Each (route, method). A page has no list of methods, so its method is None."""
    kinds = (get_args(message.model_fields["type"].annotation) for message in get_args(messages))
    found = {(SOCKET, kind) for [kind] in kinds} | {(path, None) for path in ENDPOINTS}
    for route, view in _walk(patterns or get_resolver().url_patterns, "/"):
        if actions := getattr(view, "actions", None):
            taken = {*actions} & {*view.cls.http_method_names} - {"head"}
            found |= {(route, method.upper()) for method in taken}
        elif hasattr(view, "cls"):
            taken = (method for method in view.cls.http_method_names if hasattr(view.cls, method))
            found |= {(route, method.upper()) for method in taken if method != "options"}
        else:
            found.add((route, None))
    return found


def _walk(patterns, prefix):
    for pattern in patterns:
        text = re.sub(r"\(\?P<\w+>([\w|]+)\)", r"{\1}", str(pattern.pattern)).replace("|", ",")
        text = re.sub(r"\(\?P<[^)]*\)|<[^>]*>", "*", text).strip("^$")
        if isinstance(pattern, URLResolver):
            yield from _walk(pattern.url_patterns, prefix + text)
        else:
            yield from ((route, pattern.callback) for route in expand(prefix + text))


def mismatches(rows, routes):
    listed = {(row.route, None if (row.route, None) in routes else row.method) for row in rows}
    return {"unlisted": routes - listed, "stale": listed - routes}


TABLE = list(read_table())
MOVES = [row for row in TABLE if row.route == SOCKET]
PROBES = [row for row in TABLE if row.route in ENDPOINTS]  # answered before Django
REQUESTS = [row for row in TABLE if row not in MOVES + PROBES]
