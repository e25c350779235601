# The team set-up on one Docker host: see docs/deployment.md.
name: samekind

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-samekind: &samekind
  <<: *service
  build:
    context: .
    args:
      TORCH_INDEX: ${TORCH_INDEX:-}
  init: true
  environment:
    DATABASE_URL: postgresql://samekind:${DATABASE_PASSWORD:?put it in .env}@database/samekind
    REDIS_URL: redis://redis/0
    SAMEKIND_S3_ENDPOINT: http://storage:8333
    SAMEKIND_S3_BUCKET: samekind
    SAMEKIND_S3_REGION: us-east-1
    SAMEKIND_S3_ACCESS_KEY: samekind
    SAMEKIND_S3_SECRET_KEY: ${STORAGE_PASSWORD:?put it in .env}
    SAMEKIND_URL: ${SAMEKIND_URL:-http://127.0.0.1:8000}
    SAMEKIND_LOG_LEVEL: INFO
  volumes:
    # Scratch space and the downloads of pretrained models: nothing that needs keeping.
    - /data
    - ${IMAGES:-./images}:/images:ro
  depends_on:
    database: { condition: service_healthy }
    redis: { condition: service_healthy }
    bucket: { condition: service_completed_successfully }

x-check: &check
  interval: 30s
  timeout: 20s
  start_period: 2m
  start_interval: 2s

x-seaweedfs: &seaweedfs chrislusf/seaweedfs:4.18

services:
  web:
    <<: *samekind
    command: [serve, --host, 0.0.0.0]
    # For this machine only. Other people come in through an HTTPS proxy.
    ports: ["127.0.0.1:8000:8000"]

  worker:
    <<: *samekind
    command: worker --queues ${CPU_QUEUES:-quick files embed slow}
    healthcheck:
      <<: *check
      test: samekind worker --check --queues ${CPU_QUEUES:-quick files embed slow}

  gpu-worker:
    <<: *samekind
    profiles: [gpu]
    command: worker --queues embed slow
    healthcheck:
      <<: *check
      test: samekind worker --check --queues embed slow
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  database:
    <<: *service
    image: postgres:17
    environment:
      POSTGRES_USER: samekind
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?put it in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      <<: *check
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, samekind]

  redis:
    <<: *service
    image: redis:7.2
    # It only wakes workers, so it keeps nothing.
    command: [redis-server, --save, ""]
    healthcheck:
      <<: *check
      test: [CMD, redis-cli, ping]

  storage:
    <<: *service
    image: *seaweedfs
    command: [server, -dir=/data, -ip=storage, -ip.bind=0.0.0.0, -s3, -master.telemetry=false]
    environment:
      AWS_ACCESS_KEY_ID: samekind
      AWS_SECRET_ACCESS_KEY: ${STORAGE_PASSWORD:?put it in .env}
    volumes: ["storage:/data"]
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]

  bucket:
    image: *seaweedfs
    entrypoint: [sh, -c]
    command:
      - >-
        until echo s3.bucket.list | weed shell -master=storage:9333 | grep -qw samekind;
        do echo s3.bucket.create -name samekind | weed shell -master=storage:9333; done
    depends_on:
      storage: { condition: service_healthy }

volumes:
  database:
  storage:
