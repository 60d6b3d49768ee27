from unittest.mock import Mock

import pytest
from redis import ConnectionError

from tests.conftest import require
from tests.support.services import redis_server
from webapp.celery import app
from webapp.operations.workers import Consumer


@pytest.mark.filterwarnings("ignore::celery.exceptions.CPendingDeprecationWarning")
def test_a_worker_outlives_a_redis_that_dies_before_a_task_is_acknowledged():
    require("redis-server")
    worker = Consumer(Mock(), app=app, pool=Mock(num_processes=1), timer=Mock(), controller=Mock())
    with redis_server() as url:
        worker.connection = line = app.connection_for_read(url)
        ticks = line.SimpleQueue("ticks")
        line.SimpleQueue("commands", channel=line.channel()).consumer.consume()
        ticks.put("tick")
        tick = ticks.get(timeout=10)
        with pytest.raises(TimeoutError):  # both channels are left waiting, as a worker's are
            line.drain_events(timeout=0.01)
    with pytest.raises(ConnectionError) as lost:
        tick.ack()
    worker.on_connection_error_after_connected(lost.value)
    assert worker.connection is None  # so it goes on to connect anew
