from functools import lru_cache

from django.urls import reverse


@lru_cache(maxsize=1024)
def page_url(name: str, link_key: str) -> str:
    """The path of one of a study's pages for workers."""
    return reverse(name, args=[link_key])
