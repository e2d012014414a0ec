# Needs POSTGRES_PASSWORD and KGMODELS_TOKEN, for instance in .env. See docs/operations.md.

x-kgmodels: &kgmodels
  build:
    context: .
    args: {DEVICE: cpu}
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment: &environment
    KGMODELS_DATABASE_URL: postgresql://kgmodels@postgres:5432/kgmodels
    KGMODELS_BROKER_URL: redis://redis:6379/0
    # Outside the URL, so that it may hold any character.
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

x-worker: &worker
  <<: *kgmodels
  stop_grace_period: 2m # Time to save a large run's state.
  healthcheck:
    test: [CMD, kgmodels, check-worker]
    interval: 1m
    start_period: 1m

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: kgmodels
      POSTGRES_DB: kgmodels
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the image's first, temporary server does not answer.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, kgmodels]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    # It carries only wake-ups, so it needs no volume.
    command: [redis-server, --save, "", --maxmemory-policy, noeviction]
    healthcheck:
      test: [CMD, redis-cli, -p, "6379", ping]
      interval: 2s
      retries: 30

  migrate:
    <<: *kgmodels
    command: [kgmodels, migrate]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  api:
    <<: *kgmodels
    command: [kgmodels, serve, --host, 0.0.0.0, --port, "8000", --workers, "0"]
    environment:
      <<: *environment
      KGMODELS_TOKEN: ${KGMODELS_TOKEN:?set it in .env}
      KGMODELS_WEBHOOKS: ${KGMODELS_WEBHOOKS:-}
      KGMODELS_WEBHOOK_SECRET: ${KGMODELS_WEBHOOK_SECRET:-}
    ports:
      - ${KGMODELS_PUBLISH:-127.0.0.1:8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8000/readyz', trust_env=False).raise_for_status()"]
      interval: 10s
      start_period: 1m

  worker:
    <<: *worker
    command: [kgmodels, worker, --device, cpu]
    deploy:
      # Not `--scale`, which the next `docker compose up` would undo.
      replicas: ${KGMODELS_WORKERS:-1}

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build: .
    command: [kgmodels, worker, --device, cuda]
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              device_ids: ["${KGMODELS_GPU:-0}"]
              capabilities: [gpu]

volumes:
  database:
