apiVersion: apps/v1
kind: Deployment
metadata:
  name: code-review-env
spec:
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "7860"
    spec:
      automountServiceAccountToken: false
      # Or the Service's own CODE_REVIEW_ENV_PORT and _HOST would be read as settings.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      # For `pr`: checkouts, and mined packs' dependencies.
      volumes:
        - {name: tmp, emptyDir: {sizeLimit: 4Gi}}
        - {name: cache, emptyDir: {sizeLimit: 2Gi}}
      containers:
        - name: server
          image: code-review-env
          ports:
            - {name: http, containerPort: 7860}
          env:
            - name: CODE_REVIEW_ENV_TOKEN
              valueFrom:
                secretKeyRef: {name: code-review-env, key: token}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: cache, mountPath: /home/app/.cache}
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {cpu: "2", memory: 5Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          startupProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 15
            timeoutSeconds: 10
            failureThreshold: 4
