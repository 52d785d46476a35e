# Perdure for a team, on one machine. See docs/deploy.md.
#
#   ANTHROPIC_API_KEY=… docker compose up --detach --build --scale worker=3
#   docker compose exec api perdure status
name: perdure

x-perdure: &perdure
  build:
    context: .
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  environment:
    PERDURE_DATABASE_URL: postgresql://perdure@/perdure?host=/run/postgresql
    PERDURE_TEMPORAL_ADDRESS: temporal:7233
    PERDURE_TEMPORAL_UI_URL: http://localhost:8233
    # One name for all who mount the `home` volume, so that any worker can take any job.
    PERDURE_HOST: compose
    PERDURE_MODEL: ${PERDURE_MODEL:-}
    PERDURE_TOKEN: ${PERDURE_TOKEN:-}
    PERDURE_RETENTION_DAYS: ${PERDURE_RETENTION_DAYS:-}
    ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
    OPENAI_API_KEY: ${OPENAI_API_KEY:-}
    OTEL_EXPORTER_OTLP_ENDPOINT: ${OTEL_EXPORTER_OTLP_ENDPOINT:-}
  volumes:
    - home:/var/lib/perdure
    - postgres-socket:/run/postgresql
  depends_on:
    postgres: { condition: service_healthy }
    temporal-namespace: { condition: service_completed_successfully }

x-temporal-tools: &temporal-tools
  image: temporalio/admin-tools:1.31.0
  restart: on-failure
  entrypoint: [sh, -euc]

x-postgres-is-up: &postgres-is-up
  # Over TCP, as the server that first fills the volume listens only on its socket.
  test: [CMD, pg_isready, --quiet, --host=127.0.0.1]
  interval: 2s
  retries: 60

services:
  api:
    <<: *perdure
    command: [api, --bind=0.0.0.0]
    ports: ["127.0.0.1:7480:7480"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:7480/readyz"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *perdure
    command: [worker]
    stop_grace_period: 40s
    # What bubblewrap needs to make a job's sandbox inside this container.
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined, no-new-privileges=true]
    cap_drop: [ALL]

  # It has no network, and so no password: only those who mount its socket reach it.
  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    network_mode: none
    shm_size: 256mb
    command: [postgres, --max_connections=300, --log_min_error_statement=panic, --log_error_verbosity=terse]
    environment:
      POSTGRES_USER: perdure
      POSTGRES_HOST_AUTH_METHOD: trust
      PGUSER: perdure
    volumes:
      - postgres:/var/lib/postgresql
      - postgres-socket:/var/run/postgresql
    healthcheck: *postgres-is-up

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: temporal-postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: temporal
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/perdure.yaml
    volumes: ["./deploy/temporal.yaml:/etc/temporal/perdure.yaml:ro"]
    networks: [default, temporal-storage]
    depends_on:
      temporal-schema: { condition: service_completed_successfully }

  temporal-ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports: ["127.0.0.1:8233:8080"]
    depends_on: [temporal]

  # Ids and counts only, all of which Perdure can rebuild. It needs no backup.
  temporal-postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: temporal
      PGUSER: temporal
    volumes: ["temporal-postgres:/var/lib/postgresql"]
    networks: [temporal-storage]
    healthcheck: *postgres-is-up

  temporal-schema:
    <<: *temporal-tools
    environment:
      SQL_PASSWORD: temporal
    command:
      - |
        prepare() {
          tool="temporal-sql-tool --plugin postgres12 --ep temporal-postgres -p 5432 -u temporal --db $$1"
          $$tool create
          $$tool setup-schema -v 0.0
          $$tool update-schema -d /etc/temporal/schema/postgresql/v12/$$2/versioned
        }
        prepare temporal temporal
        prepare temporal_visibility visibility
    networks: [temporal-storage]
    depends_on:
      temporal-postgres: { condition: service_healthy }

  temporal-namespace:
    <<: *temporal-tools
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    command:
      - |
        until temporal operator namespace describe --namespace default; do
          temporal operator namespace create --namespace default --retention 72h || sleep 2
        done
    depends_on: [temporal]

  # OTEL_EXPORTER_OTLP_ENDPOINT=http://collector:4318 docker compose --profile traces up
  collector:
    image: otel/opentelemetry-collector:0.159.0
    profiles: [traces]
    restart: unless-stopped
    volumes: ["./deploy/collector.yaml:/etc/otelcol/config.yaml:ro"]

networks:
  temporal-storage:
    internal: true

volumes:
  home:
  postgres:
  postgres-socket:
  temporal-postgres:
