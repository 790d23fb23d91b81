# Point your Ingress at the Service `forgium`, with buffering off and a body limit of 16 MiB.
apiVersion: v1
kind: Service
metadata: { name: forgium }
spec:
  selector: { app.kubernetes.io/component: proxy }
  ports: [{ port: 80, targetPort: http }]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: forgium-proxy
  labels: { app.kubernetes.io/component: proxy }
spec:
  replicas: 2
  selector: { matchLabels: { app.kubernetes.io/component: proxy } }
  template:
    metadata: { labels: { app.kubernetes.io/component: proxy } }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      containers:
        - name: nginx
          image: nginxinc/nginx-unprivileged:1.28
          env:
            - { name: FORGIUM_PROXY_LISTEN, value: "8080" }
            - { name: FORGIUM_COMMAND_ADDRESS, value: "forgium-command:8080" }
            - { name: FORGIUM_QUERY_ADDRESS, value: "forgium-query:8080" }
          ports: [{ name: http, containerPort: 8080 }]
          # Not /readyz, which is the query role's: chat must go on while that is down.
          readinessProbe: { tcpSocket: { port: http } }
          resources: { requests: { cpu: 50m, memory: 32Mi } }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            runAsNonRoot: true
            seccompProfile: { type: RuntimeDefault }
          volumeMounts: [{ name: template, mountPath: /etc/nginx/templates }]
      volumes: [{ name: template, configMap: { name: forgium-proxy } }]
