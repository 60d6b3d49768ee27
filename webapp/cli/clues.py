from pathlib import Path
from typing import Annotated

import typer
from pydantic import BaseModel, Field, NonNegativeInt

from modelserver.commandline import JsonFlag, show
from modelserver.errors import BadInput
from modelserver.jsonl import read_jsonl
from modelserver.records import MAX_NAMES, MAX_STORY_CHARACTERS, Label


class Case(BaseModel):
    id: str | int | None = None
    story: str = Field(max_length=MAX_STORY_CHARACTERS)
    names: list[Label] = Field(min_length=1, max_length=MAX_NAMES)
    clue: str
    max_story_words: NonNegativeInt = 2


def check_clues(
    file: Annotated[Path, typer.Argument(help="JSON Lines: id, story, names, clue.")],
    as_json: JsonFlag = False,
) -> None:
    """Run the clue rules on a file of cases. A refusal is a result, not an error."""
    from game.rules.clues import check_clue

    results = []
    for number, case in read_jsonl(file, Case):
        verdict = check_clue(**case.model_dump(exclude={"id"}))
        case_id = number if case.id is None else case.id
        results.append(
            {"id": case_id, "ok": verdict.ok, "reason": verdict.reason, "message": verdict.message}
        )
    if not results:
        raise BadInput(f"{file} holds no cases.")
    if as_json:
        show({"results": results}, as_json=True)
        return
    for result in results:
        print(f"{result['id']}: {result['reason'] or 'ok'}  {result['message']}".rstrip())
