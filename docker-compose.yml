# Label Studio, PostgreSQL and the backend, for a team. docs/teams.md says how to write the .env file that this needs.
name: cellrole

x-owner: &owner
  LABEL_STUDIO_USERNAME: ${OWNER_EMAIL:?set it in .env}
  LABEL_STUDIO_PASSWORD: ${OWNER_PASSWORD:?set it in .env}

x-public-url: &public-url
  CELLROLE_PUBLIC_URL: ${PUBLIC_URL:-http://localhost:${PORT:-8080}}

x-checks: &checks
  interval: 10s
  timeout: 10s
  retries: 6

services:
  postgres:
    image: postgres:15.14-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: cellrole
      POSTGRES_DB: cellrole
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *checks
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "cellrole"]

  label-studio:
    image: heartexlabs/label-studio:1.23.2
    restart: unless-stopped
    init: true
    # The script that `cellrole up` starts Label Studio with, so both have the same mends.
    command: ["python", "-I", "-u", "/cellrole/entry.py", "start", "--no-browser", "--internal-host", "0.0.0.0", "--port", "8080"]
    depends_on:
      postgres: { condition: service_healthy }
    ports:
      - ${LISTEN_ON:-127.0.0.1}:${PORT:-8080}:8080
    environment:
      <<: [*owner, *public-url]
      # Docker may put an HTTP proxy into every container, and that cannot reach the other services.
      NO_PROXY: &direct localhost,127.0.0.1,backend.cellrole.internal
      no_proxy: *direct
      CELLROLE_CONVERTERS: /converters
      DJANGO_DB: default
      POSTGRE_HOST: postgres
      POSTGRE_PORT: "5432"
      POSTGRE_NAME: cellrole
      POSTGRE_USER: cellrole
      POSTGRE_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      DISABLE_SIGNUP_WITHOUT_LINK: "true"
      ML_TIMEOUT_HEALTH: "5"
      COLLECT_ANALYTICS: "false"
      LATEST_VERSION_CHECK: "false"
      SENTRY_DSN: ""
      FRONTEND_SENTRY_DSN: ""
      # By default it calls no private address, and the backend has one. Loopback and link-local stay banned.
      USE_DEFAULT_BANNED_SUBNETS: "false"
      USER_ADDITIONAL_BANNED_SUBNETS: 0.0.0.0/8,100.64.0.0/10,127.0.0.0/8,169.254.0.0/16,::/127,::ffff:0:0/96,fc00::/7,fe80::/10
    volumes:
      - label-studio:/label-studio/data
      - ./backend/cellrole_backend/plugin:/cellrole:ro
      - ./converters/cellrole_converters:/converters:ro
    healthcheck:
      <<: *checks
      start_period: 5m
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8080/health")

  backend:
    build: .
    restart: unless-stopped
    init: true
    command: ["serve", "/sheets", "--host", "0.0.0.0", "--port", "9090"]
    depends_on:
      label-studio: { condition: service_healthy }
    networks:
      default:
        aliases: [backend.cellrole.internal] # Label Studio sends no webhooks to a host name without a dot
    environment:
      <<: [*owner, *public-url]
      NO_PROXY: "*"
      no_proxy: "*"
      LABEL_STUDIO_URL: http://label-studio:8080
      CELLROLE_BACKEND_URL: http://backend.cellrole.internal:9090
      CELLROLE_SECRET: ${CELLROLE_SECRET:?set it in .env}
    volumes:
      - ${SHEETS:?set it in .env to your folder of spreadsheets}:/sheets:ro
      - backend:/data
    healthcheck:
      <<: *checks
      start_period: 1m
      test:
        - CMD
        - python
        - -c
        - >-
          import httpx, os;
          httpx.get("http://127.0.0.1:9090/health", auth=("cellrole", os.environ["CELLROLE_SECRET"])).raise_for_status()

volumes:
  postgres:
  label-studio:
  backend:
