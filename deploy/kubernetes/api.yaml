apiVersion: apps/v1
kind: Deployment
metadata:
  name: perdure-api
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: perdure, app.kubernetes.io/component: api }
  template:
    metadata:
      labels: { app.kubernetes.io/name: perdure, app.kubernetes.io/component: api }
    spec:
      automountServiceAccountToken: false
      # Or the Service below would set PERDURE_PORT to a URL.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: api
          image: perdure
          args: [api, --bind=0.0.0.0]
          envFrom:
            - configMapRef: { name: perdure }
            - secretRef: { name: perdure }
          env:
            # Named, so that no pod starts without them and makes its own.
            - name: PERDURE_TOKEN
              valueFrom:
                secretKeyRef: { name: perdure, key: PERDURE_TOKEN }
            - name: PERDURE_SECRET_KEY
              valueFrom:
                secretKeyRef: { name: perdure, key: PERDURE_SECRET_KEY }
          ports:
            - { name: http, containerPort: 7480 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 6
          resources:
            requests: { cpu: 250m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: home, mountPath: /var/lib/perdure }
      volumes:
        - { name: home, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  name: perdure
spec:
  selector: { app.kubernetes.io/name: perdure, app.kubernetes.io/component: api }
  ports:
    - { name: http, port: 7480, targetPort: http }
