# docker compose -f deploy/compose.yaml up --build
name: code-review-env

x-replica: &replica
  build: ..
  restart: unless-stopped
  init: true
  read_only: true
  # For `pr`: checkouts in /tmp, and mined packs' dependencies, whose extensions must be loadable.
  tmpfs:
    - /tmp:size=2g,mode=1777
    - /home/app/.cache:size=1g,exec,uid=1000,gid=1000
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 60s
  environment:
    CODE_REVIEW_ENV_TOKEN: ${CODE_REVIEW_ENV_TOKEN:-}
    # Only Traefik can reach a replica, so the client address that it reports is trusted.
    FORWARDED_ALLOW_IPS: "*"
  deploy:
    resources:
      limits: {cpus: "2", memory: 5G}

services:
  # To add a replica, add a line here and its URL to REPLICAS.
  replica-1: *replica
  replica-2: *replica

  traefik:
    image: traefik:v3
    restart: unless-stopped
    read_only: true
    command:
      - --entrypoints.web.address=:7860
      - --providers.file.filename=/etc/traefik/routes.yaml
      - --global.checkNewVersion=false
      - --global.sendAnonymousUsage=false
    environment:
      REPLICAS: http://replica-1:7860,http://replica-2:7860
    volumes:
      - ./traefik.yaml:/etc/traefik/routes.yaml:ro
    ports:
      - ${LISTEN:-127.0.0.1:7860}:7860
