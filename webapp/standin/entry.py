"""The link that sends a participant to the study, signed if the study asks for that."""

import hashlib
from functools import lru_cache
from urllib.parse import parse_qsl, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

from webapp.standin.records import Submission
from webapp.standin.store import Store

TOKEN_SECONDS = 120


def ticket(store: Store, submission: Submission) -> dict[str, str]:
    study = store.studies[submission.study_id]
    ids = {
        "PROLIFIC_PID": submission.participant,
        "STUDY_ID": study.id,
        "SESSION_ID": submission.id,
    }
    url = study.external_study_url
    for name, id in ids.items():
        url = url.replace("{{%" + name + "%}}", id)
    if study.is_external_study_url_secure:
        query, now = urlsplit(url).query, int(store.now())
        # Prolific promises to sign the placeholders, not the URL's fixed parameters.
        filled = {name: value for name, value in parse_qsl(query) if value in ids.values()}
        claims = {
            "iss": "https://www.prolific.com",
            "iat": now,
            "exp": now + TOKEN_SECONDS,
            "aud": url,
            "sub": submission.id,
            "prolific": {**filled, "workspace_id": study.workspace},
        }
        kid, key = _key(store)
        token = jwt.encode(claims, key, "RS256", headers={"kid": kid})
        url += f"{'&' if query else '?'}prolific_token={token}"
    return {"participant_id": submission.participant, "submission_id": submission.id, "url": url}


def public_keys(store: Store) -> dict:
    kid, key = _key(store)
    public = RSAAlgorithm.to_jwk(key.public_key(), as_dict=True)
    return {"keys": [{**public, "kid": kid, "alg": "RS256", "use": "sig"}]}


def rotate_key(store: Store) -> str:
    return store.set("key", RSAAlgorithm.to_jwk(rsa.generate_private_key(65537, 2048)))


def _key(store: Store) -> tuple[str, rsa.RSAPrivateKey]:
    return _load(store.setting("key") or rotate_key(store))


@lru_cache(maxsize=4)  # loading checks the key, which is slow
def _load(jwk: str) -> tuple[str, rsa.RSAPrivateKey]:
    key = RSAAlgorithm.from_jwk(jwk)
    assert isinstance(key, rsa.RSAPrivateKey)
    return hashlib.sha256(jwk.encode()).hexdigest()[:16], key
