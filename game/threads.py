from django.conf import settings

from crowd.threads import SHORT_TRANSACTIONS, Pool

# A move that meets a held lock gives its thread back, so that one stuck table stops no other.
in_thread = Pool("game", settings.GAME_THREADS, lock_timeout="200ms", **SHORT_TRANSACTIONS)
