# Each role as its own service, behind nginx. Settings come from .env; see .env.example.
name: forgium

x-database: &database postgres://forgium:${POSTGRES_PASSWORD:?set it in .env}@postgres/forgium

x-settings: &settings
  FORGIUM_DATABASE_URL: *database
  FORGIUM_PUBLIC_URL:
  FORGIUM_AUDIT_RETENTION:
  FORGIUM_MESSAGE_RETENTION:
  OTEL_EXPORTER_OTLP_ENDPOINT:
  OTEL_EXPORTER_OTLP_HEADERS:
  OTEL_EXPORTER_OTLP_TIMEOUT:
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT:
  OTEL_EXPORTER_OTLP_TRACES_HEADERS:
  OTEL_EXPORTER_OTLP_METRICS_ENDPOINT:
  OTEL_EXPORTER_OTLP_METRICS_HEADERS:
  OTEL_METRIC_EXPORT_INTERVAL:
  OTEL_METRICS_EXPORTER:
  OTEL_RESOURCE_ATTRIBUTES:
  OTEL_SDK_DISABLED:
  OTEL_SERVICE_NAME:
  OTEL_TRACES_EXPORTER:
  OTEL_TRACES_SAMPLER:
  OTEL_TRACES_SAMPLER_ARG:
  HTTP_PROXY:
  HTTPS_PROXY:
  NO_PROXY:
  RUST_LOG:

x-role: &role
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 60s
  # The command role migrates the database.
  depends_on:
    command: { condition: service_healthy }

services:
  proxy:
    image: nginxinc/nginx-unprivileged:1.28
    restart: unless-stopped
    ports: ["127.0.0.1:8080:8080"]
    environment:
      FORGIUM_PROXY_LISTEN: "8080"
      FORGIUM_COMMAND_ADDRESS: command:8080
      FORGIUM_QUERY_ADDRESS: query:8080
    volumes: ["./nginx.conf.template:/etc/nginx/templates/default.conf.template:ro"]
    # nginx resolves names once, so it restarts with the services behind it.
    depends_on:
      command: { condition: service_healthy, restart: true }
      query: { condition: service_healthy, restart: true }

  command:
    <<: *role
    command: [serve, --roles, command]
    environment:
      <<: *settings
      FORGIUM_MASTER_KEY: ${FORGIUM_MASTER_KEY:?set it in .env}
      FORGIUM_MODEL: ${FORGIUM_MODEL:?set it in .env}
      FORGIUM_MODEL_URL:
      FORGIUM_MODEL_API:
      FORGIUM_MODEL_API_KEY:
      FORGIUM_MODEL_HEADERS:
      FORGIUM_MODEL_EXTRA_BODY:
      FORGIUM_MODEL_TIMEOUT:
      FORGIUM_FALLBACK_MODEL:
      FORGIUM_FALLBACK_MODEL_URL:
      FORGIUM_FALLBACK_MODEL_API:
      FORGIUM_FALLBACK_MODEL_API_KEY:
      FORGIUM_FALLBACK_MODEL_HEADERS:
      FORGIUM_FALLBACK_MODEL_EXTRA_BODY:
      FORGIUM_FALLBACK_MODEL_TIMEOUT:
      FORGIUM_REVIEW_MODEL:
      FORGIUM_REVIEW_MODEL_URL:
      FORGIUM_REVIEW_MODEL_API:
      FORGIUM_REVIEW_MODEL_API_KEY:
      FORGIUM_REVIEW_MODEL_HEADERS:
      FORGIUM_REVIEW_MODEL_EXTRA_BODY:
      FORGIUM_REVIEW_MODEL_TIMEOUT:
      FORGIUM_VISION_MODEL:
      FORGIUM_VISION_MODEL_URL:
      FORGIUM_VISION_MODEL_API:
      FORGIUM_VISION_MODEL_API_KEY:
      FORGIUM_VISION_MODEL_HEADERS:
      FORGIUM_VISION_MODEL_EXTRA_BODY:
      FORGIUM_VISION_MODEL_TIMEOUT:
      FORGIUM_EMBEDDING_MODEL:
      FORGIUM_ALLOW_ENDPOINTS:
      FORGIUM_TURN_TIMEOUT:
      FORGIUM_DRAIN_TIMEOUT:
      HF_ENDPOINT:
      HF_TOKEN:
    volumes: ["models:/home/forgium"]
    depends_on:
      postgres: { condition: service_healthy }

  query:
    <<: *role
    command: [serve, --roles, query]
    environment:
      <<: *settings
      FORGIUM_DATABASE_URL: postgres://forgium_query:${FORGIUM_QUERY_PASSWORD:?set it in .env}@postgres/forgium

  projector:
    <<: *role
    command: [serve, --roles, projector]
    environment: *settings

  relay:
    <<: *role
    command: [serve, --roles, relay]
    environment:
      <<: *settings
      FORGIUM_NATS_URL: nats://nats:4222
      FORGIUM_NATS_CREDS:

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: forgium
      POSTGRES_PASSWORD:
      FORGIUM_QUERY_PASSWORD:
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./query-role.sql:/docker-entrypoint-initdb.d/query-role.sql:ro
    healthcheck:
      # Over TCP, which stays closed until the first-start scripts have run.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, forgium]
      interval: 2s
      start_period: 30s

  nats:
    image: nats:2.11
    restart: unless-stopped
    command: [--jetstream, --store_dir, /data]
    volumes: ["nats:/data"]

volumes:
  models:
  nats:
  postgres:
