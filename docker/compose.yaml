# Settings go in docker/.env, which needs at least POSTGRES_PASSWORD. See docs/operations.md.
name: onscene

x-onscene: &onscene
  build: &build
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  restart: unless-stopped
  stop_grace_period: 20s
  environment:
    DATABASE_URL: postgres://onscene@postgres/onscene
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in docker/.env}
    REDIS_URL: redis://redis:6379/0
    # Passed on where they are set.
    ONSCENE_URL:
    ONSCENE_HOSTS:
    ONSCENE_KEEP_DAYS:
    ONSCENE_MAX_UPLOAD_GB:
    ONSCENE_S3_URL:
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
    AWS_DEFAULT_REGION:
    FORWARDED_ALLOW_IPS:
  volumes:
    - data:/data
    - models:/cache
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

x-worker: &worker
  <<: *onscene
  command: [onscene, worker]
  healthcheck: &patient
    test: [CMD, onscene, check, --workers]
    interval: 30s
    timeout: 30s
    start_period: 30m # the first start downloads and compiles the models

services:
  web:
    <<: *onscene
    command: [onscene, serve, --host, 0.0.0.0, --port, "8000", --no-worker]
    ports:
      - ${ONSCENE_LISTEN:-127.0.0.1:8000}:8000
    healthcheck:
      <<: *patient
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]

  worker: *worker

  worker-gpu:
    <<: *worker
    profiles: [gpu]
    build:
      <<: *build
      args: { DEVICE: cuda }
    command: [onscene, worker, --device, cuda]
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: all, capabilities: [gpu] }

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: onscene
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets up a new database listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, onscene]
      interval: 5s
      start_period: 1m

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""] # the queue is in the database
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  models:
  database:
