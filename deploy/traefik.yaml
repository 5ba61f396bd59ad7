# Traefik's routing. REPLICAS holds the servers' URLs, separated by commas.
http:
  routers:
    code-review-env:
      rule: PathPrefix(`/`)
      service: replicas
      middlewares: [try-another]
  middlewares:
    # Only for a replica that can't be reached at all, so no step is taken twice.
    try-another:
      retry:
        attempts: 3
  services:
    replicas:
      loadBalancer:
        # An episode over HTTP, or in the playground, lives in one replica's memory.
        sticky:
          cookie:
            name: replica
            httpOnly: true
        healthCheck:
          path: /health
          interval: 3s
          timeout: 3s
        servers:
          {{- range splitList "," (env "REPLICAS") }}
          - url: {{ . }}
          {{- end }}
