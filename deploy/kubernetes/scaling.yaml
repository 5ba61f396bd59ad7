apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: code-review-env
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: code-review-env}
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Resource
      resource:
        name: cpu
        # One Python thread serves `review`, so a pod of 2 cores can be saturated at 50%.
        target: {type: Utilization, averageUtilization: 40}
  behavior:
    scaleDown:
      # A trainer is silent while it updates its weights.
      stabilizationWindowSeconds: 900
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: code-review-env
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: code-review-env}
