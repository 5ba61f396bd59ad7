apiVersion: v1
kind: Service
metadata:
  name: code-review-env
spec:
  # No affinity, so that one trainer's WebSockets spread over all the pods.
  ports:
    - {name: http, port: 7860, targetPort: http}
---
apiVersion: v1
kind: Service
metadata:
  name: code-review-env-sticky
spec:
  # For /reset and /step, and the playground, whose episodes live in one pod's memory.
  sessionAffinity: ClientIP
  ports:
    - {name: http, port: 7860, targetPort: http}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: code-review-env-no-egress
spec:
  # The server calls nothing, so nothing that escaped the sandbox could either.
  podSelector:
    matchLabels: {app.kubernetes.io/name: code-review-env}
  policyTypes: [Egress]
