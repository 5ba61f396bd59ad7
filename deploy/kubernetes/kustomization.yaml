# kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deployment.yaml, service.yaml, scaling.yaml]
labels:
  - pairs: {app.kubernetes.io/name: code-review-env}
    includeSelectors: true
images:
  # Add newName, to point at the registry that you pushed the image to.
  - name: code-review-env
    newTag: 1.0.0
