from django.db import models
from django.db.models import F, Q

from crowd.models import Participant, Study
from stories.models import Story, random_rank

VERIFIED = Q(right__gt=F("wrong"))
RELEASED = VERIFIED | Q(imported=True)
# No guess yet is a tie too.
WANTS_GUESS = ~Q(clue="") & (Q(right=F("wrong")) | (~Q(recheck="") & Q(right__lt=2 - F("wrong"))))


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

    participant = models.OneToOneField(Participant, models.PROTECT, primary_key=True)
    study = models.ForeignKey(Study, models.PROTECT, related_name="players", db_index=False)
    phase = models.CharField(max_length=8, choices=Phase, default=Phase.PRACTICE)
    notice = models.CharField(max_length=12, choices=Notice, blank=True)
    address = models.CharField(max_length=100, blank=True)  # of the open socket, if there is one
    version = models.PositiveIntegerField(default=0)  # lets a client drop a view that came late
    deadline = models.DateTimeField(null=True, db_index=True)
    name_seed = models.IntegerField(default=random_rank)

    partner = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    table = models.ForeignKey(Table, models.PROTECT, null=True, related_name="+", db_index=False)
    story = models.ForeignKey(Story, models.PROTECT, null=True, related_name="+", db_index=False)
    ready = models.BooleanField(default=False)  # has asked for the next story
    blocked = models.BooleanField(default=False)  # can only wait for the partner

    practice_answer = models.CharField(max_length=200, blank=True)
    practice_clue = models.TextField(blank=True)
    score = models.PositiveIntegerField(default=0)  # without the story in hand
    stories_done = models.PositiveIntegerField(default=0)
    skips = models.PositiveIntegerField(default=0)
    reports = models.PositiveIntegerField(default=0)
    extensions = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["study", "phase"], name="players_by_phase")]
        constraints = [
            models.CheckConstraint(
                condition=Q(phase="playing", table__isnull=False, story__isnull=False)
                | (~Q(phase="playing") & Q(table=None, story=None, partner=None)),
                name="only_playing_players_sit",
            )
        ]

    def __str__(self) -> str:
        return str(self.participant)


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
        SUSPECT = "suspect"  # from a pair that looks too good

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

    # Where its target was drawn. Only rounds of one deal may be served together.
    deal = models.ForeignKey(Table, models.PROTECT, null=True, related_name="+", db_index=False)
    rank = models.IntegerField(default=random_rank)

    # While it is in play: at which table, who is to guess it there, and what they answered.
    table = models.ForeignKey(Table, models.PROTECT, null=True, related_name="rounds")
    guesser = models.ForeignKey(Player, models.PROTECT, null=True, related_name="+", db_index=False)
    answer = models.CharField(max_length=200, blank=True)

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

    round = models.ForeignKey(Round, models.PROTECT, related_name="guesses", db_index=False)
    guesser = models.ForeignKey(Player, models.PROTECT, related_name="guesses")
    name = models.CharField(max_length=200)
    correct = models.BooleanField()
    mode = models.CharField(max_length=7, choices=Mode)
    made_at = models.DateTimeField()

    class Meta:
        verbose_name_plural = "guesses"
        constraints = [models.UniqueConstraint(fields=["round", "guesser"], name="one_guess_each")]

    def __str__(self) -> str:
        return self.name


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
