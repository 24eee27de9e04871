# A whole cluster on one host. docs/operations.md has the first steps: passwords, then a key.
name: plymill

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # The default driver never rotates.

x-plymill: &plymill
  <<: *service
  build:
    context: .
    dockerfile: ops/Dockerfile
    args:
      ENGINE: ${ENGINE:-official}
      ENGINE_MIRROR: ${ENGINE_MIRROR:-}
  # Reaps dead engines, and hands SIGTERM to the main process alone, as draining needs.
  init: true
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-database-url: &database-url
  PLYMILL_DATABASE_URL: postgresql://plymill:${POSTGRES_PASSWORD:?see docs/operations.md}@postgres:5432/plymill

x-redis-url: &redis-url
  PLYMILL_REDIS_URL: redis://:${REDIS_PASSWORD:?see docs/operations.md}@redis:6379/0

x-logs: &logs
  PLYMILL_LOG_FORMAT: ${PLYMILL_LOG_FORMAT:-text}
  PLYMILL_LOG_LEVEL: ${PLYMILL_LOG_LEVEL:-info}

x-on-ledger: &on-ledger
  <<: *plymill
  environment:
    <<: [*database-url, *redis-url, *logs]
  # Limits, quotas and retention. Both roles read uploads, so they must agree.
  env_file:
    - { path: plymill.env, required: false }
  networks: [ledger, broker, metrics]
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

x-health: &health
  interval: 15s
  timeout: 10s
  retries: 4
  start_period: 60s

services:
  postgres:
    <<: *service
    image: postgres:17-bookworm
    environment:
      POSTGRES_USER: plymill
      POSTGRES_DB: plymill
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/operations.md}
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [ledger]
    shm_size: 256mb
    stop_grace_period: 90s
    healthcheck:
      <<: *health
      # Over TCP: while the image makes the database, a passing server answers on the socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, plymill]

  redis:
    <<: *service
    image: redis:7.4-alpine
    command: [redis-server, /etc/redis.conf]
    configs: [{ source: redis, target: /etc/redis.conf }]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?see docs/operations.md}
    networks: [broker]
    healthcheck:
      <<: *health
      test: [CMD, redis-cli, -e, -p, "6379", ping]

  migrate:
    <<: *plymill
    # It runs at every `up`, so it makes a schema but migrates none.
    command: [db, prepare]
    restart: "no"
    environment: *database-url
    networks: [ledger]
    depends_on:
      postgres: { condition: service_healthy }

  api:
    <<: *on-ledger
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:8000:8000"]
    environment:
      <<: [*database-url, *redis-url, *logs]
      PLYMILL_FLOWER_URL: ${PLYMILL_FLOWER_URL:-http://127.0.0.1:5555}
    healthcheck:
      <<: *health
      test: [CMD, python, ops/compose/health.py, "http://127.0.0.1:8000/readyz"]

  aggregator:
    <<: *on-ledger
    command: [aggregator, --metrics-host, 0.0.0.0, --metrics-port, "9808"]
    healthcheck:
      <<: *health
      test: [CMD, python, ops/compose/health.py, "http://127.0.0.1:9808/healthz"]

  worker:
    <<: *plymill
    # Left to itself, each replica would start an engine for every CPU of the host.
    command: [worker, --jobs, "${WORKER_JOBS:-1}", --health-port, "9809"]
    deploy:
      replicas: ${WORKERS:-2}
    environment:
      <<: [*redis-url, *logs]
    networks: [broker]
    # Running units finish. One that outlasts this is searched again.
    stop_grace_period: 2m
    depends_on:
      redis: { condition: service_healthy }
      # So that workers stop first, while their last results are still stored.
      aggregator: { condition: service_started }
    healthcheck:
      <<: *health
      test: [CMD, python, ops/compose/health.py, "http://127.0.0.1:9809/healthz"]

  flower:
    <<: *plymill
    command: [flower, --host, 0.0.0.0, --port, "5555"]
    environment:
      <<: [*redis-url, *logs]
      PLYMILL_FLOWER_LOGIN: admin:${FLOWER_PASSWORD:?see docs/operations.md}
    ports: ["127.0.0.1:5555:5555"]
    networks: [broker]
    depends_on:
      redis: { condition: service_healthy }
    healthcheck:
      <<: *health
      test: [CMD, python, ops/compose/health.py, "http://127.0.0.1:5555/healthcheck"]

  prometheus:
    <<: *service
    image: prom/prometheus:v3.5.0
    volumes:
      - ./ops/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]
    networks: [metrics]
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]

  grafana:
    <<: *service
    image: grafana/grafana:12.3.1
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?see docs/operations.md}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/plymill.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    volumes:
      - ./ops/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./ops/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]
    networks: [metrics]
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]

configs:
  # In a file, as the host's users can read a container's command line.
  redis:
    # Nothing is saved, as the ledger sends again whatever Redis loses.
    content: |
      requirepass ${REDIS_PASSWORD:?see docs/operations.md}
      maxmemory 512mb
      maxmemory-policy noeviction
      save ""

networks:
  ledger:
  broker:
  metrics:

volumes:
  postgres:
  prometheus:
  grafana:
