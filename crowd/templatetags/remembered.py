"""Django's `static` and `linebreaks`, and a study's links, worked out once for all its workers."""

from functools import lru_cache

from django import template
from django.template.defaultfilters import linebreaks_filter
from django.templatetags.static import static

from crowd.links import page_url

register = template.Library()
register.simple_tag(lru_cache(maxsize=64)(static), name="static")
register.simple_tag(page_url)


@register.filter
@lru_cache(maxsize=64, typed=True)
def paragraphs(text: str) -> str:
    return linebreaks_filter(text, autoescape=True)
