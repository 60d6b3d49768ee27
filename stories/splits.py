from collections import Counter

from django.db.models import Count

from crowd.models import Study
from stories.models import Story

SHARES = {Story.Split.TRAIN: 0.8, Story.Split.VALIDATION: 0.1, Story.Split.TEST: 0.1}


def split_sizes(study: Study) -> Counter[str]:
    return Counter(dict(study.stories.values_list("split").annotate(Count("split"))))


def split_for_new_group(sizes: Counter[str], stories: int = 1) -> str:
    """The split furthest below its share. A random draw would leave a pilot without a test set."""
    return min(SHARES, key=lambda split: (sizes[split] + stories / 2) / SHARES[split])
