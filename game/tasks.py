import asyncio

from celery import shared_task

from game.sweep import sweep


@shared_task(name="game.sweep")
def run_sweep() -> None:
    asyncio.run(sweep())
