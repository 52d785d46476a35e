# Bring your own Postgres and Temporal, and make the secret `perdure` first. See docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [api.yaml, worker.yaml]
images:
  - name: perdure
    newName: perdure # Where you pushed the image that deploy/Dockerfile builds.
    newTag: 0.1.0
configMapGenerator:
  - name: perdure
    literals:
      - PERDURE_TEMPORAL_ADDRESS=temporal-frontend:7233
      - PERDURE_TEMPORAL_NAMESPACE=default
      - PERDURE_ALLOWED_HOSTS=["perdure"]
