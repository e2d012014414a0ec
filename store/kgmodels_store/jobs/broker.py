"""Wake-ups for workers. They carry nothing: losing or repeating one changes no run."""

import logging
import ssl
from concurrent.futures import ThreadPoolExecutor

from celery import Celery
from filelock import FileLock
from kombu import Exchange, Queue
from kombu.exceptions import OperationalError
from kombu.transport import TRANSPORT_ALIASES
from sqlalchemy import URL

from kgmodels_store.settings import Settings

WAKE_TASK = "kgmodels.wake"
ANY_WORKER, GPU_WORKER = "kgmodels", "kgmodels.cuda"

TRANSPORT_ALIASES["sqla"] = "kgmodels_store.jobs.sql_transport:Transport"

log = logging.getLogger(__name__)


class Broker:
    def __init__(self, settings: Settings) -> None:
        if settings.broker_url:
            url = settings.broker_url.get_secret_value()
        else:
            file = str(settings.private_file("broker.sqlite"))
            url = str(URL.create("sqla+sqlite", database=file, query={"timeout": "60"}))
        queues = [Queue(name, Exchange(name), name) for name in (ANY_WORKER, GPU_WORKER)]
        self._sender = ThreadPoolExecutor(max_workers=1)
        self.celery = Celery("kgmodels", set_as_current=False)
        self.celery.conf.update(
            # Unlike `broker_url`, these outrank another application's CELERY_BROKER_URL.
            broker_read_url=url,
            broker_write_url=url,
            # Left to itself, kombu accepts any certificate. Options in the URL outrank this.
            broker_use_ssl=url.lower().startswith("rediss:")
            and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
            broker_connection_max_retries=None,
            task_queues=queues,
            task_default_queue=ANY_WORKER,
            task_ignore_result=True,
            task_acks_late=True,
            task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
            accept_content=["json"],
            worker_prefetch_multiplier=1,
            worker_enable_prefetch_count_reduction=False,
            worker_cancel_long_running_tasks_on_connection_loss=False,
            worker_enable_remote_control=False,
            worker_hijack_root_logger=False,
            worker_redirect_stdouts=False,
        )
        if url.startswith("sqla+"):
            # Two processes that create the tables or a queue at once would collide.
            lock = FileLock(settings.private_file("broker.lock"))
            with lock, self.celery.connection_for_write() as connection:
                for queue in queues:
                    queue(connection.default_channel).declare()
        else:
            timeouts = {"socket_connect_timeout": 2, "socket_timeout": 10, "max_retries": 1}
            self.celery.conf.broker_transport_options = timeouts

    def wake(self, *, needs_gpu: bool) -> None:
        """Returns at once, so that no request waits for a broker that is slow or away."""
        self._sender.submit(self._send, GPU_WORKER if needs_gpu else ANY_WORKER)

    def close(self) -> None:
        self._sender.shutdown(wait=False, cancel_futures=True)

    def is_reachable(self) -> bool:
        try:
            with self.celery.connection_for_write() as connection:
                connection.ensure_connection(max_retries=0)
        except OperationalError:
            return False
        return True

    def _send(self, queue: str) -> None:
        try:
            self.celery.send_task(WAKE_TASK, queue=queue, ignore_result=True)
        except Exception as error:  # Each transport has its own errors, and none matters here.
            log.warning(
                "The broker took no wake-up; idle workers look for work by themselves. %s", error
            )
