from django.db.models import Model, Q

from game.models import Player, Round


def lock_pair(player_id: int) -> list[Player]:
    pair = Player.objects.filter(Q(pk=player_id) | Q(partner=player_id))
    return list(pair.select_for_update(no_key=True).order_by("pk"))


def rounds_at(table_id: int) -> list[Round]:
    return list(Round.objects.filter(table=table_id).order_by("pk"))


def update(row: Model, *fields: str) -> None:
    row.save(update_fields=fields)


def insert(*new: Model) -> None:
    type(new[0])._default_manager.bulk_create(new)


def player_with(token: str) -> int:
    """The id of the player who holds this cookie, or 0."""
    return Player.objects.filter(participant__token=token).values_list("pk", flat=True).first() or 0
