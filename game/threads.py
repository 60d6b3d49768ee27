from django.conf import settings

from crowd.threads import Pool

# A move that meets a held lock gives its thread back, so that one stuck table stops no other.
in_thread = Pool("game", settings.GAME_THREADS, lock_milliseconds=200)
