"""A site such as CloudResearch Connect or SONA. It sends an id, and the admin pays there."""

from collections.abc import Mapping

from crowd.models import Assignment, Posting
from crowd.recruiters.base import Exit, Recruiter, Visitor, id_in
from crowd.selectors import posting_row

ID_MARK = "XXXX"  # as in the completion links that SONA shows


class External(Recruiter):
    name = "the site that sent you"

    def unready(self) -> list[str]:
        return []

    def identify(self, posting: Posting, query: Mapping[str, str]) -> Visitor:
        return Visitor(id_in(query, "participantId", "id"))

    def exit_for(self, assignment: Assignment) -> Exit:
        posting, person = posting_row.first(assignment.posting_id), assignment.participant
        if posting is None or assignment.status != Assignment.Status.COMPLETED:
            return Exit()  # the code and the link would give full credit
        url = posting.completion_url.replace(ID_MARK, person.recruiter_id)
        code = posting.completion_code or ("" if url else person.completion_code)
        return Exit(code, url if person.recruiter_id else "")
