"""Posting lines of the activity log to the addresses that the operator has set."""

import hashlib
import hmac
import html
import json
import logging
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatchcase

import httpx

from kgmodels_api.http.guard import is_loopback
from kgmodels_api.team.activity import Activity
from kgmodels_store import actor, deliveries
from kgmodels_store.settings import Settings
from kgmodels_store.storage.database import Database
from kgmodels_store.storage.periodic import repeating

ROUND_SECONDS = 1.0
TIMEOUT_SECONDS = 10

log = logging.getLogger(__name__)


class Webhook:
    def __init__(self, database: Database, url: str, secret: str) -> None:
        self.key = hashlib.sha256(url.encode()).hexdigest()
        self._database, self._url, self._secret = database, httpx.URL(url), secret

    def deliver(self) -> None:
        """Send what is due, in order, until something fails."""
        while delivery := deliveries.claim(self._database, self.key):
            fault = self._post(Activity.model_validate(delivery.activity))
            with self._database.write() as session:
                if fault is None:
                    deliveries.delivered(session, delivery)
                    continue
                # Only the host is named: a chat channel's address is also its password.
                log.warning("The webhook at %s failed: %s.", self._url.host, fault)
                deliveries.failed(session, delivery, self._url.host, fault)
                return

    def _post(self, line: Activity) -> str | None:
        """What went wrong, if anything."""
        body = json.dumps({"text": _for_chat(line), **line.model_dump(mode="json")}).encode()
        signature = hmac.new(self._secret.encode(), body, "sha256").hexdigest()
        headers = {
            "Content-Type": "application/json",
            "X-Kgmodels-Signature": f"sha256={signature}",
        }
        try:
            # Streamed, so that the answer's body is never read. No redirect is followed.
            with httpx.stream(
                "POST",
                self._url,
                content=body,
                headers=headers,
                timeout=TIMEOUT_SECONDS,
                verify=self._url.scheme == "https",  # Loading certificates is most of the work.
                trust_env=not is_loopback(self._url.host),  # A proxy would mean its own machine.
            ) as response:
                return None if response.is_success else f"status {response.status_code}"
        except httpx.HTTPError as error:
            return type(error).__name__


@contextmanager
def sending(database: Database, settings: Settings) -> Iterator[None]:
    """Each address has a thread, so that one which hangs delays no other."""
    secret = settings.webhook_secret.get_secret_value() if settings.webhook_secret else ""
    webhooks = [Webhook(database, url, secret) for url in settings.webhook_addresses]
    keys, patterns = [each.key for each in webhooks], settings.webhook_actions.replace(",", " ")

    def is_wanted(action: str) -> bool:
        # A failure that was announced to the webhook that had failed would never end.
        matches = any(fnmatchcase(action, pattern) for pattern in patterns.split())
        return matches and action != "webhook.failed"

    with ExitStack() as threads:
        # Also with no address: one that is set later must not be sent all of the past.
        tasks = [lambda: deliveries.enqueue(database, keys, is_wanted)]
        for task in (*tasks, *(each.deliver for each in webhooks)):
            threads.enter_context(repeating(task, ROUND_SECONDS))
        yield


def _for_chat(line: Activity) -> str:
    """Names stay text: in a chat, `<!channel>` or `@channel` would call everyone."""
    by = "" if line.created_by == actor.SERVICE else f" (by {line.created_by})"
    return re.sub(r"@(?=\D)", "@\u200b", html.escape(line.summary + by, quote=False))
