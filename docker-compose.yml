# The deployed size. Copy .env.example to .env first; docs/deploying.md has the rest.
x-epithet: &epithet
  build: {context: ., target: web}
  restart: unless-stopped
  init: true
  environment:
    EPITHET_URL: ${EPITHET_URL:?set it in .env}
    EPITHET_SECRET_KEY: ${EPITHET_SECRET_KEY:?set it in .env}
    DATABASE_URL: postgresql://epithet:${POSTGRES_PASSWORD:?set it in .env}@postgres/epithet
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    PROLIFIC_TOKEN: ${PROLIFIC_TOKEN:-}
    EPITHET_METRICS_TOKEN: ${EPITHET_METRICS_TOKEN:-}
    EPITHET_ENCODER: ${EPITHET_ENCODER:-}
    EPITHET_GPUS: ${EPITHET_GPUS:-1}
    EPITHET_LITBANK: ${EPITHET_LITBANK:-}
    S3_BUCKET: epithet
    S3_ENDPOINT_URL: http://s3:8333
    AWS_ACCESS_KEY_ID: epithet
    AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?set it in .env}
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
    s3: {condition: service_started}

x-model-worker: &model-worker
  <<: *epithet
  build: {context: ., target: model}
  command: celery --app webapp worker --queues train --concurrency 1 --hostname train@%h
  volumes: ["encoders:/home/epithet/.cache"]

services:
  migrate:
    <<: *epithet
    command: epithet migrate
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *epithet
    command: epithet serve --host 0.0.0.0 --port 8000 --workers 2
    # Loopback only: a proxy on the host adds TLS.
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://localhost:8000/readyz')"]

  worker:
    <<: *epithet
    command: celery --app webapp worker --queues default --concurrency 6 --hostname default@%h

  beat:
    <<: *epithet
    command: celery --app webapp beat

  model-worker: *model-worker

  # Threads, so that its guessing and the demo's requests share one loaded model.
  infer-worker:
    <<: *model-worker
    command: >-
      celery --app webapp worker --queues infer --pool threads --concurrency 2
      --prefetch-multiplier 16 --hostname infer@%h

  gpu-worker:
    <<: *model-worker
    profiles: [gpu]
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: all, capabilities: [gpu]}

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: epithet
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, epithet]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    # It holds nothing that is needed, and no visitor's text may reach a disk.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      # redis-cli exits with 0 also when it is refused.
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # Only the S3 port, which asks for the keys, listens beyond the container.
    command: >-
      server -dir=/data -ip=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=1024
      -volume.max=0 -s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: epithet
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?set it in .env}
    volumes: ["s3:/data"]

volumes:
  encoders:
  postgres:
  s3:
