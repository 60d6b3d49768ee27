"""Recognise clues about where a name stands: among the answers, or in the story's text."""

from game.rules.overlap import StoryWords
from game.rules.phrasing import (
    BARE_SUBJECT,
    BE,
    END,
    HEAD,
    NUMBER,
    ORDINAL,
    RANK,
    WORD,
    any_pattern,
    one_of,
)

_THE = one_of("the this that my your our")
_TEXT = f"{_THE}{one_of('story text passage paragraph tale narrative')}"
_CHOICES = f"{_THE}(?:{NUMBER})?" + one_of(
    "names options choices buttons answers name_list list_of_names list_of_four screen"
)
_LIST = f"{_THE}{one_of('list')}(?!of |for |to )"
_IN = one_of("in on of among from down")
_FROM_AN_EDGE = f"from (?:the )?{one_of('top bottom')}"
# Nothing follows that would make it an event: "named first", but not "named first mate".
_ALONE = (
    f"(?:{END}|{_IN}(?:{_TEXT}|{_CHOICES}|{_LIST})|{_FROM_AN_EDGE}|"
    f"{one_of('by_name here above below shown given offered overall of_all of_the_four')}|"
    f"by the {one_of('author writer narrator')})"
)
_MENTIONED = one_of("mentioned named listed introduced referred_to referenced written_about")
_PASSIVE = f"{one_of('who that which')}?(?:{BE}|{one_of('to_be to_get gets got get')})"
_NAME_OR_HEAD = f"(?:{HEAD}|name )"
_PLACE = f"(?:{RANK}|{one_of('start beginning end head foot')})"
_SMALL_NUMBER = one_of("one two three four [1-4]")
_OPTION = one_of("option choice button answer entry item slot")
_SENTENCE = one_of("sentence paragraph word")

_ALWAYS = any_pattern(
    # The answers on the screen
    f"(?:^the |^|, |{BE}the |with the ){RANK}(?:{_MENTIONED})?(?:name |{_OPTION}){_ALONE}",
    f"^the {RANK}name {one_of('you we i that')}",
    f"(?:^the |^|, |{HEAD}{one_of('at in on')}?|{BE})(?:name |{_OPTION}|position )(?:number |no (?:, )?)?"
    f"(?:{_SMALL_NUMBER}|@[a-d] ){_ALONE}",
    f"^the {HEAD}?(?:number |no (?:, )?){_SMALL_NUMBER}{HEAD}?{_ALONE}",
    f"^the (?:{ORDINAL}|top |bottom ){one_of('one person character')}?(?:$|{_FROM_AN_EDGE}{END}|down $)",
    f"{ORDINAL}{_NAME_OR_HEAD}?{_FROM_AN_EDGE}{END}",
    f"{ORDINAL}{_NAME_OR_HEAD}?{one_of('of out_of')}the four (?:characters )?{END}",
    f"{_PLACE}{_NAME_OR_HEAD}?{_IN}{_CHOICES}{END}",
    f"{one_of('left right leftmost rightmost upper lower')}(?:hand |most )?{one_of('name option button')}{_ALONE}",
    f"{one_of('name option button')}{one_of('on at in')}the (?:far )?(?:{RANK}|left |right ){_ALONE}",
    f"whose {one_of('name button')}{one_of('is comes appears shows_up occurs')}(?:at )?(?:the )?{RANK}{_ALONE}",
    # Order of mention
    f"{RANK}{_NAME_OR_HEAD}?{_PASSIVE}?{_MENTIONED}{HEAD}?{_ALONE}",
    f"(?:{BARE_SUBJECT}{WORD}??|name ){_PASSIVE}?{_MENTIONED}(?:at )?(?:the )?(?:very )?{_PLACE}{_ALONE}",
    f"(?:{HEAD}|name |{BE}|gets ){one_of('mentioned listed named introduced')}"
    f"{one_of('right just directly immediately')}?{one_of('before between')}(?:the |everyone |all |any)",
    f"(?:{HEAD}|name |{BE}|gets ){one_of('mentioned listed')}{one_of('right just directly immediately')}?after ",
    f"order of {one_of('mention appearance')}",
    f"{RANK}{_NAME_OR_HEAD}?{one_of('to who that')}{one_of('appears? comes?_up shows?_up features? occurs?')}in {_TEXT}",
    f"{one_of('appears appearing comes_up')}{RANK}{_ALONE}",
    f"(?:^the |{BE}(?:the )?|{HEAD}|{one_of('comes? coming appeared shows_up')}){RANK}{_NAME_OR_HEAD}?{_IN}{_TEXT}{END}",
    f"{RANK}{_NAME_OR_HEAD}{one_of('we you i')}{one_of('meet read_about hear_about read encounter')}{_ALONE}",
    f"{one_of('we you')}{one_of('meet read_about hear_about encounter')}{RANK}{_ALONE}",
    f"{_THE}{one_of('story text passage author writer narrator')}"
    f"(?:{one_of('mentions names introduces lists')}{RANK}|{one_of('starts begins opens ends closes finishes')}{one_of('with on')}{END})",
    f"{RANK}{_NAME_OR_HEAD}?(?:that )?the {one_of('story text passage author writer narrator')}{one_of('mentions names introduces lists')}",
    f"{one_of('opens starts begins ends closes')}{_TEXT}{END}",
    f"(?:{HEAD}|{_MENTIONED}|{BE}|{one_of('name appears appearing')})(?:only )?{one_of('in from')}"
    f"(?:the (?:{RANK}|opening |closing )(?:{_SENTENCE}{_ALONE}|line of {_TEXT})|sentence {NUMBER})",
    f"{_MENTIONED}in the (?:{RANK}|opening |closing )line {_ALONE}",
    f"(?:^the |{BE}the ){RANK}word {_IN}{_TEXT}",
)

# "Top of the list" is an event if the story has a list in it.
_ON_THE_LIST = any_pattern(
    f"(?:{_PLACE}|number {_SMALL_NUMBER}){_NAME_OR_HEAD}?(?:{one_of('place position spot')})?{_IN}{_LIST}",
    f"{one_of('tops heads')}{_LIST}",
)


def hints_at_position(line: str, story: StoryWords) -> bool:
    """Judge a line made by `phrase_line`."""
    return bool(_ALWAYS.search(line) or ("list" not in story.lemmas and _ON_THE_LIST.search(line)))
