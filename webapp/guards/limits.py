"""The limits on HTTP requests. docs/security.md lists them, and a test holds it to these."""

from typing import NamedTuple

KB = 1024


class Rate(NamedTuple):
    """Counted in each web process."""

    burst: int
    per_second: int


HEAD_BYTES = 32 * KB  # the address and the headers
BODY_BYTES = 256 * KB  # holds the longest draft, whatever its characters
STAFF_BODY_BYTES = 1024 * KB  # holds a study's four long texts
DISCARDED_BYTES = 16 * KB * KB  # read and dropped, so that a browser gets to see the refusal
BODY_SECONDS = 30
FORM_FIELDS = 1000
JSON_DEPTH = 20
JSON_PIECES = 10_000  # strings and brackets

PARTICIPANT_REQUESTS = Rate(burst=1000, per_second=20)
STAFF_REQUESTS = Rate(burst=1000, per_second=100)
OPEN_LINK_CONSENTS = Rate(burst=5000, per_second=5)

PUBLIC_SCORING = Rate(burst=30, per_second=1)  # all visitors together
STAFF_SCORING = Rate(burst=100, per_second=10)
SCORINGS_AT_ONCE = 2  # for each of the two
SCORED_STORY_CHARACTERS = 5000
SCORED_NAMES, SCORED_NAME_CHARACTERS = 10, 60
SCORED_DESCRIPTIONS, SCORED_DESCRIPTION_CHARACTERS = 10, 300

SIGN_IN_SECONDS = 300
SIGN_IN_TRIES = 5  # for one name, or one known browser
STRANGERS_SIGN_IN_TRIES = 100  # for all names together: each try costs a password hash
SIGN_INS_AT_ONCE = 2
UNLOCK_SECONDS = 900
