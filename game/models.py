from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from crowd.models import Assignment, Participant, Study
from stories.models import Story, random_rank

UNDERSTOOD = Q(right__gt=F("wrong"))
VERIFIED = UNDERSTOOD & Q(held=False, doubt="")
RELEASED = VERIFIED | Q(imported=True)
# No guess yet is a tie too.
WANTS_GUESS = (
    ~Q(clue="")
    & Q(held=False)
    & (Q(right=F("wrong")) | (~Q(recheck="") & Q(right__lt=2 - F("wrong"))))
)
# Nothing more is awaited for now. A later flag, or a reviewer, can still change the outcome.
DECIDED = ~Q(clue="") & Q(table=None, stored=False) & (Q(doubt="") | Q(held=True))
IN_GAME = Q(phase__in=["waiting", "playing"])  # the phases with a deadline
KNOWN_ANSWER = Q(right__gte=2, wrong=0, held=False, doubt="")


class Table(models.Model):
    """One story put before one player or a pair."""

    story = models.ForeignKey(Story, models.PROTECT, related_name="+", db_index=False)
    dealt_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Table {self.pk}"


class Player(models.Model):
    """Where a participant is in the game. Locking a pair's two rows locks their table."""

    class Phase(models.TextChoices):
        PRACTICE = "practice"
        WAITING = "waiting"
        PLAYING = "playing"
        AWAY = "away"
        NO_WORK = "no_work"
        FINISHED = "finished"

    class Notice(models.TextChoices):
        PARTNER_LEFT = "partner_left"
        PARTNER_SLOW = "partner_slow"
        REPORTED = "reported"

    class Trust(models.TextChoices):
        DOUBTED = "doubted"  # gets check rounds
        BARRED = "barred"  # flagged, excluded or withdrawn: plays alone, and nothing counts

    class Clock(models.TextChoices):
        WORKING = "working"
        WAITING = "waiting"

    participant = models.OneToOneField(Participant, models.PROTECT, primary_key=True)
    assignment = models.OneToOneField(Assignment, models.PROTECT)
    study = models.ForeignKey(Study, models.PROTECT, related_name="players", db_index=False)
    phase = models.CharField(max_length=8, choices=Phase, default=Phase.PRACTICE)
    notice = models.CharField(max_length=12, choices=Notice, blank=True)
    address = models.CharField(max_length=100, blank=True)  # of the open socket, if there is one
    version = models.PositiveIntegerField(default=0)  # lets a client drop a view that came late
    deadline = models.DateTimeField(null=True)  # with an index, each move would write to all five
    name_seed = models.IntegerField(default=random_rank)
    trust = models.CharField(max_length=7, choices=Trust, blank=True)

    partner = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    table = models.ForeignKey(Table, models.PROTECT, null=True, related_name="+", db_index=False)
    story = models.ForeignKey(Story, models.PROTECT, null=True, related_name="+", db_index=False)
    partners = models.JSONField(default=list)  # an id for each time that it was paired
    ready = models.BooleanField(default=False)  # has asked for the next story
    blocked = models.BooleanField(default=False)  # can only wait for the partner

    practice_answer = models.CharField(max_length=200, blank=True)
    practice_clue = models.TextField(blank=True)
    score = models.PositiveIntegerField(default=0)  # without the story in hand
    stories_done = models.PositiveIntegerField(default=0)
    skips = models.PositiveIntegerField(default=0)
    reports = models.PositiveIntegerField(default=0)
    extensions = models.PositiveIntegerField(default=0)
    left_early = models.BooleanField(default=False)  # although there was work

    # Kept here, so that a move need not touch the assignment.
    stories_due = models.PositiveIntegerField()
    earned = models.PositiveIntegerField(default=0)  # as of the last story
    wait_left = models.FloatField()  # paid seconds, after which the player is never kept waiting
    clock = models.CharField(max_length=7, choices=Clock, blank=True, default=Clock.WORKING)
    clock_since = models.DateTimeField(default=timezone.now)
    worked = models.FloatField(default=0)  # seconds in the whole game, as is the next
    waited = models.FloatField(default=0)
    unbooked_work = models.FloatField(default=0)
    unbooked_wait = models.FloatField(default=0)

    class Meta:
        indexes = [
            models.Index(fields=["study", "phase"], name="players_by_phase"),
            models.Index(fields=["phase"], condition=IN_GAME, name="players_in_game"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(phase="playing", table__isnull=False, story__isnull=False)
                | (~Q(phase="playing") & Q(table=None, story=None, partner=None)),
                name="only_playing_players_sit",
            )
        ]

    def __str__(self) -> str:
        return str(self.participant)

    @property
    def is_barred(self) -> bool:
        return self.trust == self.Trust.BARRED


class Seat(models.Model):
    """That a player has seen a story, which happens once."""

    player = models.ForeignKey(Player, models.PROTECT, related_name="seats", db_index=False)
    story = models.ForeignKey(Story, models.PROTECT, related_name="seats", db_index=False)
    table = models.ForeignKey(Table, models.PROTECT, related_name="seats", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["player", "story"], name="story_seen_once")]

    def __str__(self) -> str:
        return f"{self.player} at {self.table}"


class Round(models.Model):
    class Lapse(models.TextChoices):
        SKIPPED = "skipped"
        ABANDONED = "abandoned"

    class Recheck(models.TextChoices):
        SAMPLE = "sample"  # drawn at random; only these measure human accuracy
        SPOT = "spot"  # a live pair's routine check
        SUSPECT = "suspect"
        HARD = "hard"  # a model missed a clue of its set, which may earn a bonus

    class Doubt(models.TextChoices):
        UNCHECKED = "unchecked"  # its pair has yet to pass a spot check
        SUSPECT = "suspect"  # its pair or describer is being rechecked

    study = models.ForeignKey(Study, models.PROTECT, related_name="rounds")
    story = models.ForeignKey(Story, models.PROTECT, related_name="rounds")
    target = models.CharField(max_length=200)
    describer = models.ForeignKey(Player, models.PROTECT, null=True, related_name="described")
    imported = models.BooleanField(default=False)
    clue = models.TextField(blank=True)
    clue_at = models.DateTimeField(null=True)
    max_story_words = models.PositiveIntegerField(null=True)  # the limit that the clue met
    lapse = models.CharField(max_length=9, choices=Lapse, blank=True)
    recheck = models.CharField(max_length=7, choices=Recheck, blank=True)
    right = models.PositiveSmallIntegerField(default=0)
    wrong = models.PositiveSmallIntegerField(default=0)
    held = models.BooleanField(default=False)  # its describer is barred
    doubt = models.CharField(max_length=9, choices=Doubt, blank=True)
    solved_once = models.BooleanField(default=False)  # without the story, which may be luck

    # Where its target was drawn. Only rounds of one deal may be served together.
    deal = models.ForeignKey(Table, models.PROTECT, null=True, related_name="+", db_index=False)
    rank = models.IntegerField(default=random_rank)

    # While it is in play: at which table, who is to guess it there, and what they answered.
    table = models.ForeignKey(Table, models.PROTECT, null=True, related_name="rounds")
    guesser = models.ForeignKey(Player, models.PROTECT, null=True, related_name="+", db_index=False)
    answer = models.CharField(max_length=200, blank=True)
    is_check = models.BooleanField(default=False)
    story_hidden = models.BooleanField(default=False)  # until it has been guessed that way

    stored = models.GeneratedField(
        expression=WANTS_GUESS & Q(table=None), output_field=models.BooleanField(), db_persist=True
    )

    class Meta:
        indexes = [
            models.Index(
                fields=["study", "imported", "rank"], condition=Q(stored=True), name="stored_clues"
            ),
            models.Index(
                fields=["study"], condition=Q(stored=True, imported=False), name="backlog"
            ),
            models.Index(fields=["study", "rank"], condition=Q(right__gte=2), name="known_answers"),
            models.Index(
                fields=["study", "rank"], condition=Q(solved_once=True), name="solved_once"
            ),
        ]
        constraints = [
            models.CheckConstraint(condition=Q(clue="") | Q(lapse=""), name="clue_or_lapse"),
            models.CheckConstraint(condition=~Q(guesser=F("describer")), name="no_own_clue"),
        ]

    def __str__(self) -> str:
        return self.clue or f"Round {self.pk}"

    @property
    def awaits_clue(self) -> bool:
        return not (self.clue or self.lapse)


class Guess(models.Model):
    class Mode(models.TextChoices):
        LIVE = "live"
        REPLAY = "replay"
        RECHECK = "recheck"
        CHECK = "check"  # tests the guesser, and leaves the round's counts alone

    round = models.ForeignKey(Round, models.PROTECT, related_name="guesses", db_index=False)
    guesser = models.ForeignKey(Player, models.PROTECT, related_name="guesses")
    name = models.CharField(max_length=200)
    correct = models.BooleanField()
    mode = models.CharField(max_length=7, choices=Mode)
    made_at = models.DateTimeField()
    void = models.BooleanField(default=False)  # its guesser is barred

    class Meta:
        verbose_name_plural = "guesses"
        constraints = [models.UniqueConstraint(fields=["round", "guesser"], name="one_guess_each")]

    def __str__(self) -> str:
        return self.name


class HiddenGuess(models.Model):
    """A guess from the clue and the names alone. No name means "can't tell"."""

    round = models.ForeignKey(Round, models.PROTECT, related_name="hidden_guesses", db_index=False)
    guesser = models.ForeignKey(Player, models.PROTECT, related_name="+", db_index=False)
    name = models.CharField(max_length=200, blank=True)
    correct = models.BooleanField()
    made_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "hidden guesses"
        constraints = [models.UniqueConstraint(fields=["round", "guesser"], name="one_hidden_each")]

    def __str__(self) -> str:
        return self.name


class Judge(models.Model):
    """A model that guesses the clues of some studies. Withdrawn, it has no studies."""

    name = models.CharField(max_length=60, unique=True)
    trained_on = models.CharField(max_length=200)  # a release's name
    published_at = models.DateTimeField()
    studies = models.ManyToManyField(Study, related_name="judges", blank=True)

    def __str__(self) -> str:
        return self.name


class ModelGuess(models.Model):
    """It verifies nothing, is no evidence about any player, and is never shown to one."""

    round = models.ForeignKey(Round, models.PROTECT, related_name="model_guesses", db_index=False)
    judge = models.ForeignKey(Judge, models.PROTECT, related_name="guesses", db_index=False)
    name = models.CharField(max_length=200, blank=True)  # empty if the story names nobody
    correct = models.BooleanField()
    saw_story = models.BooleanField("trained on the story")
    first = models.BooleanField()  # no model had guessed the round before

    class Meta:
        verbose_name_plural = "model guesses"
        constraints = [
            models.UniqueConstraint(fields=["round", "judge"], name="one_guess_a_model"),
            models.UniqueConstraint(
                fields=["round"], condition=Q(first=True), name="one_first_model_guess"
            ),
        ]

    def __str__(self) -> str:
        return self.name


class Reliability(models.Model):
    """A skill is the hit rate with a perfect partner, from `_low` to `_high` with 90% belief.

    A risk is the probability of being no better than chance. `flag` is the evidence's word alone;
    `Player.trust` also heeds the participant's standing.
    """

    class Flag(models.TextChoices):
        RANDOM = "random", "Random guesses"
        UNCLEAR = "unclear", "Unclear clues"
        CODE = "code", "Private code"

    player = models.OneToOneField(
        Player, models.CASCADE, primary_key=True, related_name="reliability"
    )
    flag = models.CharField(max_length=7, choices=Flag, blank=True)
    risk = models.FloatField(default=0)  # the highest of the three below
    guessing_risk = models.FloatField(default=0)
    describing_risk = models.FloatField(default=0)
    code_risk = models.FloatField(default=0)
    wants_checks = models.BooleanField(default=False)

    guessing = models.FloatField(default=0)
    guessing_low = models.FloatField(default=0)
    guessing_high = models.FloatField(default=1)
    describing = models.FloatField(default=0)
    describing_low = models.FloatField(default=0)
    describing_high = models.FloatField(default=1)

    guesses = models.PositiveIntegerField(default=0)
    guesses_right = models.PositiveIntegerField(default=0)
    clue_guesses = models.PositiveIntegerField(default=0)  # by others, at this player's clues
    clue_guesses_right = models.PositiveIntegerField(default=0)
    stranger_guesses = models.PositiveIntegerField(default=0)  # those of them that were not live

    class Meta:
        verbose_name_plural = "reliabilities"

    def __str__(self) -> str:
        return self.get_flag_display() or "Not flagged"


class Assessment(models.Model):
    """Where a study's quality control stands."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True)
    state = models.CharField(max_length=64, blank=True)  # a digest of what was last assessed
    rests_until = models.DateTimeField(default=timezone.now)
    waived = models.PositiveIntegerField(default=0)  # live hits that count without a spot check

    def __str__(self) -> str:
        return f"Assessment of {self.study}"


class RefusedClue(models.Model):
    round = models.ForeignKey(Round, models.PROTECT, related_name="refused_clues")
    text = models.TextField()
    reason = models.CharField(max_length=20)
    made_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.text


class Report(models.Model):
    class Reason(models.TextChoices):
        OFFENSIVE = "offensive", "It is offensive"
        PERSONAL = "personal", "It is about real people"
        NONSENSE = "nonsense", "It makes no sense"

    story = models.ForeignKey(Story, models.PROTECT, related_name="reports")
    player = models.ForeignKey(Player, models.PROTECT, related_name="+")
    reason = models.CharField(max_length=9, choices=Reason)
    made_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["story", "player"], name="one_report_each")]

    def __str__(self) -> str:
        return self.get_reason_display()
