import ssl

import pytest

from plymill_workers.celery_app import make_app


@pytest.mark.parametrize("query", ["", "?ssl_ca_certs=ca.pem"])
def test_a_tls_connection_checks_the_certificate_unasked(query):
    with make_app(f"rediss://redis.test/0{query}").connection_for_write() as unopened:
        assert unopened.ssl["ssl_cert_reqs"] == ssl.CERT_REQUIRED


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("redis://me:a%40%3B%2Fb@redis.test:6380/2", "redis.test"),
        ("redis://me:a%40;%2Fb@[::1]:6380/2", "::1"),
        ("redis://redis.test:6380?db=2&username=me&password=a%40%3B%2Fb", "redis.test"),
    ],
)
def test_celery_reads_a_url_as_the_other_roles_do(url, host):
    with make_app(url).connection_for_write() as unopened:
        assert (unopened.hostname, unopened.port, unopened.virtual_host) == (host, 6380, "2")
        assert (unopened.userid, unopened.password) == ("me", "a@;/b")


def test_another_programs_broker_is_not_used(monkeypatch):
    monkeypatch.setenv("CELERY_BROKER_URL", "redis://other.test/0")

    with make_app("redis://ours.test/0").connection_for_write() as unopened:
        assert unopened.hostname == "ours.test"
