from celery import shared_task

from modelserver.jobs.published.scoring import TASK, answer_web_process

shared_task(name=TASK)(answer_web_process)
