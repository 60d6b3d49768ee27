from django import template

from crowd.money.amounts import money

register = template.Library()
register.filter(money)
