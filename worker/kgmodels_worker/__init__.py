"""The Celery worker that trains queued runs."""
