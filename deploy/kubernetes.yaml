# Needs NVIDIA's device plugin, the image from deploy/Dockerfile, and a Secret with the token file:
#     kubectl create secret generic gridlens-tokens --from-file=tokens
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gridlens
spec:
  replicas: 2
  # A cluster seldom has a spare GPU for a surge.
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: gridlens}
  template:
    metadata:
      labels: {app.kubernetes.io/name: gridlens}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: gridlens
          image: gridlens:0.1.0
          # With the GPU named, a pod that cannot use it fails instead of serving on the CPU.
          args: [--devices=0, --threads=8, --drain=30]
          ports:
            - {name: http, containerPort: 8470}
          resources:
            requests: {cpu: "8", memory: 32Gi, nvidia.com/gpu: 1}
            limits: {memory: 32Gi, nvidia.com/gpu: 1}
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 1
            failureThreshold: 120
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            failureThreshold: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 3
          # The Service goes on sending connections for a moment after a pod is told to stop.
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tokens, mountPath: /etc/gridlens, readOnly: true}
      volumes:
        - name: tokens
          secret: {secretName: gridlens-tokens, defaultMode: 0440}
---
apiVersion: v1
kind: Service
metadata:
  name: gridlens
spec:
  selector: {app.kubernetes.io/name: gridlens}
  ports:
    - {name: http, port: 8470, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: gridlens
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: gridlens}
