"""A broker behind TLS must prove who it is."""

import subprocess

import pytest

from kgmodels_store.jobs.broker import Broker
from kgmodels_store.settings import Settings
from tests.support.processes import free_port
from tests.support.programs import require
from tests.support.servers import Redis


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    """The port of a Redis with a self-signed certificate for `localhost`, and that file."""
    folder, port = tmp_path_factory.mktemp("tls"), free_port()
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    make = [require("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=a"]
    make += ["-addext", "subjectAltName=DNS:localhost", "-keyout", key, "-out", certificate]
    subprocess.run(make, check=True, capture_output=True)
    options = ["--save", "", "--tls-port", port, "--tls-auth-clients", "no"]
    with Redis([*options, "--tls-cert-file", certificate, "--tls-key-file", key]):
        yield port, certificate


@pytest.mark.parametrize(
    ("url", "trusted_by_system", "accepted"),
    [
        ("rediss://localhost:{port}/0", False, False),
        ("rediss://localhost:{port}/0", True, True),
        ("rediss://127.0.0.1:{port}/0", True, False),
        ("rediss://localhost:{port}/0?ssl_ca_certs={certificate}", False, True),
        ("rediss://127.0.0.1:{port}/0?ssl_ca_certs={certificate}", False, False),
        ("rediss://localhost:{port}/0?ssl_cert_reqs=none", False, True),
    ],
    ids=["unknown", "trusted", "other name", "own authority", "its other name", "turned off"],
)
def test_the_certificate_is_verified(
    secured, tmp_path, monkeypatch, url, trusted_by_system, accepted
):
    port, certificate = secured
    if trusted_by_system:
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    settings = Settings(home=tmp_path, broker_url=url.format(port=port, certificate=certificate))
    assert Broker(settings).is_reachable() == accepted
