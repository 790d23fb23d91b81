# What the four roles' Deployments have in common.
apiVersion: apps/v1
kind: Deployment
metadata: { name: every-role }
spec:
  template:
    spec:
      automountServiceAccountToken: false
      # Otherwise Kubernetes adds FORGIUM_* variables of its own, named after the Services.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      containers:
        - name: forgium
          image: forgium
          envFrom: [{ configMapRef: { name: forgium } }]
          ports: [{ name: http, containerPort: 8080 }]
          startupProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 2, failureThreshold: 150 }
          livenessProbe: { httpGet: { path: /healthz, port: http } }
          readinessProbe: { httpGet: { path: /readyz, port: http }, periodSeconds: 5, timeoutSeconds: 5 }
          # Lets the Service drop this pod before it stops listening.
          lifecycle: { preStop: { exec: { command: [sleep, "5"] } } }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            seccompProfile: { type: RuntimeDefault }
          volumeMounts: [{ name: models, mountPath: /home/forgium }]
      volumes: [{ name: models, emptyDir: {} }]
