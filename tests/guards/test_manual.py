from game.frames import BURST_FRAMES, FRAMES_PER_SECOND, MAX_FRAME_BYTES
from game.moves import MAX_TYPED_CHARACTERS
from stories.services import MAX_DRAFT_CHARACTERS
from tests.support.install import ROOT
from webapp.guards import limits


def test_the_manual_states_the_limits_that_hold():
    sizes = [limits.HEAD_BYTES, limits.BODY_BYTES, limits.STAFF_BODY_BYTES, limits.DISCARDED_BYTES]
    rates = [limits.PARTICIPANT_REQUESTS, limits.STAFF_REQUESTS, limits.OPEN_LINK_CONSENTS]
    rates.append(limits.Rate(BURST_FRAMES, FRAMES_PER_SECOND))
    rates += [limits.PUBLIC_SCORING, limits.STAFF_SCORING]
    tries = [limits.SIGN_IN_TRIES, limits.STRANGERS_SIGN_IN_TRIES]
    cells = [
        *(f"{size // limits.KB:,} KB" for size in [*sizes, MAX_FRAME_BYTES]),
        *(f"{rate.burst:,} at once, then {rate.per_second} a second" for rate in rates),
        *(f"{most} in {limits.SIGN_IN_SECONDS} seconds" for most in tries),
        *(f"{most:,} characters" for most in (MAX_DRAFT_CHARACTERS, MAX_TYPED_CHARACTERS)),
        f"{limits.SCORED_STORY_CHARACTERS:,} characters",
        f"{limits.SCORED_NAMES} of {limits.SCORED_NAME_CHARACTERS} characters",
        f"{limits.SCORED_DESCRIPTIONS} of {limits.SCORED_DESCRIPTION_CHARACTERS} characters",
        f"{limits.SCORINGS_AT_ONCE} for the public, and {limits.SCORINGS_AT_ONCE} for staff",
        f"{limits.BODY_SECONDS} seconds",
        *(f"{most:,}" for most in (limits.FORM_FIELDS, limits.JSON_PIECES)),
        f"{limits.JSON_DEPTH} levels",
        f"{limits.SIGN_INS_AT_ONCE} at once",
    ]
    manual = (ROOT / "docs/security.md").read_text()
    assert [cell for cell in cells if f"| {cell} |" not in manual] == []
