"""Recognise clues about how a name is written, how it sounds or what it means."""

import re
from collections.abc import Sequence

from rapidfuzz.fuzz import ratio

from game.rules.overlap import StoryWords
from game.rules.phrasing import (
    ARTICLE,
    BARE_SUBJECT,
    BE,
    END,
    HEAD,
    HEDGE,
    NUMBER,
    ORDINAL,
    RANK,
    SUBJECT,
    WORD,
    any_pattern,
    one_of,
)
from stories.english import is_english

_LETTER = r"(?:@\w )"
_A_LETTER = (
    f"{ARTICLE}?{one_of('letters? capital initial big silent double hard soft')}{{0,2}}{_LETTER}"
)
_UNIT = one_of("vowels? consonants? syllables?")
_MARK = one_of("umlaut diacritics? tilde cedilla circumflex diaeresis accent_marks? acute_accent")
_HAS = one_of("with without has having containing contains have")
_AMOUNT = f"{HEDGE}(?:the )?(?:{NUMBER}|{one_of('most fewest least more fewer no many all')})"
_STARTS = one_of("starts? starting begins? beginning opens") + "(?:off |out )?"
_ENDS = one_of("ends? ending finishes finishing")
_EDGE = f"(?:{_STARTS}|{_ENDS})(?:and {_ENDS})?{one_of('with in on by w')}"
_NAME = one_of("names? forename firstname nickname moniker")
_OWN_NAME = (
    f"(?:{one_of('whose whos his her their')}|who 's |^the |^|, |{_HAS}{ARTICLE}?)"
    f"{one_of('first given own')}?{_NAME}(?:, )?{one_of('that which')}?{HEDGE}"
)
_FORM = one_of(
    r"long(?:er|est)? short(?:er|est)? \w+_sounding palindromic accented hyphenated rhyming "
    r"hard(?:est)?_to_\w+ eas(?:y|iest)_to_\w+ unpronounceable biblical foreign unisex alliterative "
    r"\w+(?:ese|ish|ian|can) french greek arabic german dutch welsh korean hebrew hindi muslim"
)
# Kinds of name that belong to the plot: a false name, a good name, a stage name.
_PLOT_NAME = one_of(
    "false fake assumed good bad new old stage pen code secret famous family wrong big biggest "
    "household married maiden user brand pet made_up stolen ruined winning band team dog cat baby "
    "best company street 's borrowed different"
)

# A word or a password may start with M or rhyme with "orange".
_ABOUT_ANOTHER_WORD = any_pattern(
    f"(?:whose (?!{_NAME}|first |last |initials? |spelling ){WORD}(?:'s )?{_NAME}?"
    f"|(?<!who )(?<!one )(?<!person )(?<!character )'s {_NAME}"
    f"|(?<!^the ){one_of('words? passwords? something anything everything things? foods? poems? lines?')}"
    f"{one_of('that which to')}?)"
    f"{one_of('starts? starting begins? beginning ends? ending rhymes? rhyming sounds? is has')}"
)

_ALWAYS = any_pattern(
    # Letters
    f"{_EDGE}{_A_LETTER}(?!in (?!it |the name |\\w+ name )|on |for )",
    f"{_EDGE}{ARTICLE}?(?:{_UNIT}|same {one_of('letter sound')}|{WORD}letter {one_of('of in')})",
    f"{_EDGE}{ARTICLE}?letters? {WORD}(?<!to )(?<!home ){END}",
    f"{_EDGE}the letter {one_of('after before between')}{_LETTER}",
    f"{one_of('initials? initiall?ed')}(?:, )?{BE}?{_A_LETTER}(?!on |in (?!\\w+ name ))",
    f"whose (?:first )?initials? (?:{one_of('comes? matches')}|is (?!on |in |\\w+ed ))",
    f"same {one_of('initials? first_letter last_letter')}as ",
    f"{_LETTER}(?:{one_of('as for')}{WORD}?{ORDINAL}?)?{one_of('initial names? named')}",
    f"{_LETTER}{one_of('as for is')}{WORD}{ORDINAL}letter ",
    f"{ORDINAL}{one_of('letter initial')}(?:, )?(?:{BE}{ARTICLE}?)?(?:{_LETTER}|{_UNIT})",
    f"{_LETTER}{one_of('at in')}the {one_of('start beginning front end middle')}{END}",
    f"{_LETTER}(?:'s )?in {one_of('it them')}",
    f"{_HAS}{ARTICLE}?{one_of('double doubled repeated silent')}(?:{_LETTER}|letters? {END}|{_UNIT})",
    f"{one_of('spelled spelt')}{HEDGE}(?:{_LETTER}|with {_A_LETTER}|with {_AMOUNT}|the same )",
    f"{BARE_SUBJECT}{BE}?{one_of('spelled spelt pronounced')}{one_of('like with without')}",
    f"{one_of('spelled spelt')}{one_of('backwards? in_reverse')}{one_of('is gives makes')}",
    f"{BE}{WORD}{{1,2}}{one_of('spelled spelt')}{one_of('backwards? in_reverse')}",
    f"{one_of('reads is')}the same {one_of('backwards? forwards? both_ways in_reverse')}",
    f"{_HAS}{ARTICLE}?{_MARK}",
    f"accent {one_of('on over above')}(?:{WORD}?{_LETTER}|{WORD}{{1,2}}(?:letter |{_UNIT}))",
    # Counts
    f"(?:{_HAS}|^the |{BE}|, ){_AMOUNT}{_UNIT}",
    f"{NUMBER}{one_of('letters characters')}long ",
    f"(?:{NUMBER}{one_of('letter lettered syllable')}|monosyllabic )(?:{_NAME})",
    f"^the {NUMBER}{one_of('letter lettered letterer')}(?:{HEAD}|word {END}|{END})",
    # Sounds and word games
    f"{BARE_SUBJECT}{HEDGE}{one_of('rhymes? rhyming')}with (?!{one_of('his her their ease')})",
    f"^the {WORD}rhyming with ",
    f"(?:{BARE_SUBJECT}|{BE}){HEDGE}{ARTICLE}?{one_of('anagram homophone')}{one_of('of for')}",
    f"(?:^the |{BE}{ARTICLE}){one_of('palindrome palindromic')}(?:{HEAD}|{END})",
    # The alphabet
    f"{RANK}(?:{HEAD}|{_NAME})?(?:, )?(?:alphabetically |{one_of('in by of')}(?:the )?alphabet\\w* )",
    f"alphabetical(?:ly)? (?:, )?{one_of('comes is')}?(?:the )?{RANK}",
    f"{one_of('start beginning end front back half early earlier late later')}"
    f"{one_of('of in')}the alphabet ",
    f"{RANK}(?:{HEAD})?{one_of('when if once')}{WORD}{{1,3}}alphabeti\\w+ ",
    f"{RANK}(?:{HEAD})?{one_of('in from')}(?:the )?(?:dictionary order |@?a (?:to )?@z )",
    # The name itself
    f"{_OWN_NAME}(?:{_EDGE}|{_STARTS}like |{_ENDS}like |"
    + one_of(
        "rhymes? rhyming sounds? sounding means meaning contains? containing includes? hides "
        "looks_like resembles spells reads translates backwards? reversed lacks shares "
        "started_with began_with ended_with ended_in rhymed sounded comes_from"
    )
    + ")",
    f"{_OWN_NAME}{one_of('has have with')}(?!been |a ring |\\w+ed (?!letter))",
    f"{_OWN_NAME}{BE}{HEDGE}(?:the )?(?:{_FORM}(?!(?<=ed )on )|{_LETTER}|{NUMBER}(?!of )|"
    + one_of("a an like same similar close_to pronounced one_letter made_of hidden_in")
    + f"|{one_of('spelled spelt')}(?!wrong|incorrect|badly)|{WORD}{one_of('backwards? reversed without minus plus')})",
    f"{_OWN_NAME}{one_of('is sounds')}also ",
    f"(?:^the |(?<!up ){_HAS}{ARTICLE}?){HEDGE}(?:most |least )?{_FORM}(?:first )?{one_of('names? named')}",
    f"(?:^the |(?<!up ){_HAS}{ARTICLE})(?:most |{WORD}(?=\\w+ name $))?"
    f"(?!{_PLOT_NAME}|{ORDINAL}|who |{HEAD}|{ARTICLE}|his |her |their )\\w+ name {END}",
    f"(?:letters? |{_UNIT}|{_LETTER}(?:'s )?|{one_of('accent hyphen apostrophe')}|{_MARK})"
    f"{one_of('in of on')}{one_of('his her their the whose')}(?:first )?name ",
    f"{BARE_SUBJECT}{BE}?named {one_of('after like')}",
    f"{one_of('shares? sharing')}{WORD}name with ",
    f"{one_of('same_name_as namesake_of')}",
)

# These describe events if the story has letters (the posted kind), or a grade, in it.
_LETTER_COUNT = any_pattern(f"{_HAS}{_AMOUNT}letters {END}")
_LONE_LETTER = any_pattern(
    f"^(?:the )?(?:{one_of('letter capital big mr mrs ms miss')})?@(\\w) (?:{HEAD}|word |$|, (?!@))",
    f"(?:{_HAS}(?:{ARTICLE}|no |{NUMBER})?(?:letter |capital )?|called |named |(?<!\\b\\w ), )"
    f"@(\\w) (?:'s )?{END}",
    f"{_HAS}{NUMBER}(\\w)s {END}",
    f"@(\\w) as in ",
)

_PREFIX = any_pattern(f"{_STARTS}with (?:the letters )?(\\w+) ({END})?")
_SUFFIX = any_pattern(f"{_ENDS}{one_of('with in')}(?:the letters )?(\\w+) ({END})?")
_PIECE = any_pattern(f"(\\w+) (?:hidden )?{one_of('in inside')}{one_of('his her their the')}name ")
_SOUND = any_pattern(f"{SUBJECT}{HEDGE}{one_of('sounds? sounding')}{HEDGE}like (\\w+) {END}")
_REVERSAL = any_pattern(
    f"(?<!the )(?<!a )(\\w+) {one_of('spelled spelt read written')}?"
    f"{one_of('backwards? reversed in_reverse')}",
    f"reverse of (\\w+) ",
)
_SIMILAR_SOUND = 60


def hints_at_spelling(line: str, names: Sequence[str], story: StoryWords) -> bool:
    """Judge a line made by `phrase_line`, given the folded names."""
    line = _ABOUT_ANOTHER_WORD.sub("something ", line)
    return bool(
        _ALWAYS.search(line)
        or ("letter" not in story.lemmas and _LETTER_COUNT.search(line))
        or any(_fits_a_name(line, name, story) for name in names)
    )


def _fits_a_name(line: str, name: str, story: StoryWords) -> bool:
    """Phrases that are hints only when they are true of a name."""
    return (
        any(c in name and c not in story.lone_letters for c in _captured(_LONE_LETTER, line))
        or any(map(name.startswith, _fragments(_PREFIX, line)))
        or any(map(name.endswith, _fragments(_SUFFIX, line)))
        or any(piece in name for piece in _captured(_PIECE, line))
        or any(ratio(word, name) >= _SIMILAR_SOUND for word in _captured(_SOUND, line))
        or name[::-1] in _captured(_REVERSAL, line)
    )


def _captured(pattern: re.Pattern[str], line: str) -> list[str]:
    return [match[match.lastindex or 0] for match in pattern.finditer(line)]


def _fragments(pattern: re.Pattern[str], line: str) -> list[str]:
    """What follows "starts with", unless it is a word that begins a longer phrase."""
    return [
        match[1]
        for match in pattern.finditer(line)
        if match[2] is not None or (len(match[1]) > 1 and not is_english(match[1]))
    ]
