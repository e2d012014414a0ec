"""kombu's SQLAlchemy transport, made quick to answer and unable to grow without bound."""

from typing import Any

from kombu.transport import sqlalchemy as stock


class Channel(stock.Channel):
    def _get(self, queue: str, timeout: float | None = None) -> Any:
        message = super()._get(queue)
        self.session.query(self.message_cls).filter_by(visible=False).delete()
        self.session.commit()
        return message


class Transport(stock.Transport):
    Channel = Channel
    polling_interval = 0.1  # As a transport option it would be handed on to `create_engine`.

    def drain_events(self, connection: Any, timeout: float | None = None) -> None:  # type: ignore[override]
        # Celery acknowledges tasks and notices a shutdown only between these calls.
        super().drain_events(connection, timeout=self.polling_interval)
