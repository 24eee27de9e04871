from contextlib import closing

import pytest

from ops.harness.cluster import Cluster
from plymill.cluster.broker import Broker


@pytest.fixture(scope="module")
def redis_alone(tmp_path_factory):
    with closing(Cluster(tmp_path_factory.mktemp("redis"))) as cluster:
        cluster.start("redis")
        yield cluster


@pytest.fixture
def real_broker(redis_alone):
    redis_alone.redis.flushall()
    with closing(Broker(redis_alone.redis_url)) as broker:
        yield broker
