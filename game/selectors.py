"""How the guessing went."""

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from crowd.models import Study
from crowd.sql import Prepared, together
from game.models import IN_GAME, Guess, HiddenGuess, Player, Round


@Prepared
def player_of(participant: int) -> QuerySet[Player]:
    return Player.objects.filter(pk=participant)


def player_with(token: str) -> int:
    """The id of the player who holds this cookie, or 0."""
    holder = _holder.first(token) if token.isalnum() else None
    return holder[0] if holder else 0


@Prepared
def _holder(token: str) -> QuerySet[Player, tuple[int]]:
    return Player.objects.filter(participant__token=token).values_list("pk")


def versions_at(process: str | None) -> dict[str, int]:
    """What the view of each of its sockets that is in a game should say, by address."""
    rows = _versions(process=process) if process else []
    return {address: max(own, partner or 0) for address, own, partner in rows}


@Prepared
def _versions(*, process: str) -> QuerySet[Player, tuple[str, int, int | None]]:
    players = Player.objects.filter(IN_GAME, address__startswith=f"{process}/")
    return players.values_list("address", "version", "partner__version")


def guess_accuracy(study: Study) -> dict[str, dict[str, int]]:
    """Right and total guesses by mode, without barred players' guesses and clues.

    `sample` is the rechecks that were drawn at random, and `hidden` the guesses without the story.
    """
    guesses = Guess.objects.filter(round__study=study, round__held=False, void=False)
    counts = {"guesses": Count("pk"), "right": Count("pk", filter=Q(correct=True))}
    rows = guesses.values_list("mode").annotate(**counts)
    by_mode = {mode: dict(zip(counts, numbers, strict=True)) for mode, *numbers in rows}
    # A tie-break follows only a disagreement, so it would bias the sample.
    earlier = Guess.objects.filter(
        round=OuterRef("round"), mode=Guess.Mode.RECHECK, void=False, pk__lt=OuterRef("pk")
    )
    sampled = guesses.filter(round__recheck=Round.Recheck.SAMPLE, mode=Guess.Mode.RECHECK)
    by_mode["sample"] = sampled.filter(~Exists(earlier)).aggregate(**counts)
    # A second hidden guess follows only a hit. Checks are easier than other clues, and the sets
    # that a model had rechecked are harder.
    earlier_hidden = HiddenGuess.objects.filter(round=OuterRef("round"), pk__lt=OuterRef("pk"))
    for_model = Q(mode=Guess.Mode.RECHECK, round__recheck=Round.Recheck.HARD)
    picked = Guess.objects.filter(
        Q(mode=Guess.Mode.CHECK) | for_model, round=OuterRef("round"), guesser=OuterRef("guesser")
    )
    first_hidden = _hidden_guesses(study).filter(~Exists(earlier_hidden), ~Exists(picked))
    by_mode["hidden"] = first_hidden.aggregate(**counts)
    return {mode: row for mode, row in sorted(by_mode.items()) if row["guesses"]}


def solved_without_story(study: Study) -> dict[int, bool]:
    """By round. One hit may be luck, so it takes two and no miss; a lone hit has no entry."""
    rows = _hidden_guesses(study).values_list("round")
    counted = rows.annotate(guesses=Count("pk"), right=Count("pk", filter=Q(correct=True)))
    return {pk: right == guesses for pk, guesses, right in counted if (guesses, right) != (1, 1)}


def _hidden_guesses(study: Study) -> QuerySet[HiddenGuess]:
    guesses = HiddenGuess.objects.filter(round__study=study, round__held=False)
    return guesses.exclude(guesser__trust=Player.Trust.BARRED)


def player_record(player: Player) -> dict[str, int]:
    guesses, clues = together(_own_guesses.ask(player.pk), _own_clues.ask(player.pk))
    return {
        "guesses": len(guesses),
        "guessed_right": sum(correct for (correct,) in guesses),
        "clues": len(clues),
        "understood": sum(right > wrong for right, wrong in clues),
        "unguessed": sum(right + wrong == 0 for right, wrong in clues),
    }


@Prepared
def _own_guesses(player: int) -> QuerySet[Guess, tuple[bool]]:
    return Guess.objects.filter(guesser=player).values_list("correct")


@Prepared
def _own_clues(player: int) -> QuerySet[Round, tuple[int, int]]:
    return Round.objects.filter(describer=player).exclude(clue="").values_list("right", "wrong")
