# Each worker is a host of its own: a job stays with the volume that holds its workspace.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: perdure-worker
spec:
  replicas: 2
  podManagementPolicy: Parallel
  serviceName: perdure-worker
  selector:
    matchLabels: { app.kubernetes.io/name: perdure, app.kubernetes.io/component: worker }
  template:
    metadata:
      labels: { app.kubernetes.io/name: perdure, app.kubernetes.io/component: worker }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      # With the two profiles and `procMount`, what bubblewrap needs to make a job's sandbox inside this pod.
      hostUsers: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: Unconfined }
        appArmorProfile: { type: Unconfined }
      containers:
        - name: worker
          image: perdure
          args: [worker]
          envFrom:
            - configMapRef: { name: perdure }
            - secretRef: { name: perdure }
          env:
            - name: PERDURE_HOST
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
          resources:
            requests: { cpu: "1", memory: 2Gi }
            limits: { memory: 8Gi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            procMount: Unmasked
          volumeMounts:
            - { name: home, mountPath: /var/lib/perdure }
  volumeClaimTemplates:
    - metadata:
        name: home
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 50Gi }
