from crowd.models.fields import new_code
from crowd.models.money import Budget, Entry, Payment, Payout
from crowd.models.pay_settings import Source
from crowd.models.people import Consent, Enquiry, Participant
from crowd.models.pulse import Pulse
from crowd.models.study import Origin, Protocol, Role, Study
from crowd.models.work import Assignment, HookSecret, Posting, Submission

__all__ = [
    "Assignment",
    "Budget",
    "Consent",
    "Enquiry",
    "Entry",
    "HookSecret",
    "Origin",
    "Participant",
    "Payment",
    "Payout",
    "Posting",
    "Protocol",
    "Pulse",
    "Role",
    "Source",
    "Study",
    "Submission",
    "new_code",
]
