from contextlib import closing, suppress

import pytest
from pydantic import ValidationError
from sqlalchemy import select

from kgmodels_api.team import webhooks
from kgmodels_migrations import schema
from kgmodels_store import activity, actor, deliveries
from kgmodels_store.settings import Settings
from kgmodels_store.storage.database import Database
from kgmodels_store.tables import Activity, Delivery
from tests.support.processes import until
from tests.support.receiver import SECRET, receiver


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    """With no API, which would take the log's new lines for its own webhooks."""
    settings = Settings(home=tmp_path_factory.mktemp("home"), database_url=None)
    with closing(Database(settings)) as database:
        schema.upgrade(database)
        yield database


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(webhooks, "ROUND_SECONDS", 0.02)
    monkeypatch.setattr(deliveries, "WAITS", (0, 0))


def sending(database, *receivers):
    urls = ", ".join(each.url for each in receivers)
    return webhooks.sending(database, Settings(webhooks=urls, webhook_secret=SECRET))


def record(database, action, summary, then=None):
    with database.write() as session:
        activity.record(session, action, None, summary)
        session.flush()
        if then:
            raise then


def is_drained(database):
    with database.read() as session:
        return session.scalar(select(Delivery)) is None


def test_only_what_was_committed_and_is_wanted_is_sent_and_names_stay_text(database):
    with receiver() as channel, sending(database, channel):
        with suppress(KeyError):
            record(database, "run.failed", "Never committed.", then=KeyError())
        record(database, "run.annotated", "Not worth a message.")
        with actor.acting_as("@here"):
            record(database, "alias.moved", "The champion of <!channel>@2 has moved.")
        until(lambda: channel.received and is_drained(database))
    [message] = channel.received
    assert (message["action"], message["created_by"]) == ("alias.moved", "@here")
    assert message["text"] == "The champion of &lt;!channel&gt;@2 has moved. (by @\u200bhere)"


def test_each_address_is_retried_by_itself_and_giving_up_is_logged(database, caplog):
    with receiver(500, 302) as flaky, receiver(*[503] * 4) as down, sending(database, flaky, down):
        record(database, "run.succeeded", "Run 1 has succeeded.")
        until(lambda: flaky.received and is_drained(database))
    assert (len(flaky.received), down.received, down.statuses) == (1, [], [503])
    with database.read() as session:
        given_up = session.scalars(select(Activity).filter_by(action="webhook.failed")).one()
    assert "3 tries (status 503): Run 1 has succeeded." in given_up.summary
    assert "private-part" not in given_up.summary + caplog.text


@pytest.mark.parametrize(
    "settings",
    [{"webhooks": "http://127.0.0.1/a"}, {"webhooks": "chat", "webhook_secret": SECRET}],
)
def test_an_address_needs_a_secret_and_must_be_one(settings):
    with pytest.raises(ValidationError, match="webhook"):
        Settings(**settings)
