"""Checks on what Prolific signs: entry links and webhooks."""

import base64
import hmac
import time

import jwt

from crowd.recruiters.prolific.api import ProlificApi

ISSUER = "https://www.prolific.com"


class Forged(Exception):
    """Prolific did not sign this entry token."""


def entry_claims(token: str, api: ProlificApi) -> dict | None:
    """The URL parameters that Prolific signed, plus `sub`; None once the token has expired.

    Prolific signs every researcher's links with the same keys, so the caller must compare these
    ids with the URL's and with its own study's. Raises RecruiterError if the keys cannot be had.
    """
    try:
        kid = jwt.get_unverified_header(token)["kid"]
        claims = jwt.decode(
            token,
            api.signing_keys(kid)[kid].key,
            algorithms=["RS256"],
            issuer=ISSUER,
            options={
                "require": ["exp", "sub", "prolific"],
                "verify_exp": False,  # below, so that an old forgery is still a forgery
                "verify_iat": False,  # our clock may be behind Prolific's
                "verify_aud": False,  # it repeats the study's URL, whose ids the caller compares
            },
        )
    except (jwt.PyJWTError, KeyError, UnicodeError) as error:
        raise Forged("The entry link was not signed by Prolific.") from error
    return {**claims["prolific"], "sub": claims["sub"]} if claims["exp"] > time.time() else None


def hook_is_genuine(secret: str, timestamp: str, signature: str, body: bytes) -> bool:
    """Genuine deliveries repeat and come late, so the timestamp's age is not judged."""
    digest = hmac.digest(secret.encode(), timestamp.encode(errors="replace") + body, "sha256")
    given = signature.encode(errors="replace")
    return bool(secret) and hmac.compare_digest(base64.b64encode(digest), given)
