# Each role gets only the secrets that it needs. every-role.yaml has the rest of each Deployment.
apiVersion: apps/v1
kind: Deployment
metadata: { name: forgium-command }
spec:
  replicas: 2
  selector: { matchLabels: { app.kubernetes.io/component: command } }
  template:
    metadata: { labels: { app.kubernetes.io/component: command } }
    spec:
      containers:
        - name: forgium
          args: [serve, --roles, command]
          # The embedding model takes about 400 MB of this.
          resources: { requests: { cpu: 250m, memory: 768Mi } }
          env:
            - name: FORGIUM_DATABASE_URL
              valueFrom: { secretKeyRef: { name: forgium, key: database-url } }
            - name: FORGIUM_MASTER_KEY
              valueFrom: { secretKeyRef: { name: forgium, key: master-key } }
            - name: FORGIUM_MODEL_API_KEY
              valueFrom: { secretKeyRef: { name: forgium, key: model-api-key, optional: true } }
            - name: FORGIUM_MODEL_HEADERS
              valueFrom: { secretKeyRef: { name: forgium, key: model-headers, optional: true } }
            - name: FORGIUM_FALLBACK_MODEL_API_KEY
              valueFrom: { secretKeyRef: { name: forgium, key: fallback-model-api-key, optional: true } }
            - name: FORGIUM_FALLBACK_MODEL_HEADERS
              valueFrom: { secretKeyRef: { name: forgium, key: fallback-model-headers, optional: true } }
            - name: FORGIUM_REVIEW_MODEL_API_KEY
              valueFrom: { secretKeyRef: { name: forgium, key: review-model-api-key, optional: true } }
            - name: FORGIUM_REVIEW_MODEL_HEADERS
              valueFrom: { secretKeyRef: { name: forgium, key: review-model-headers, optional: true } }
            - name: FORGIUM_VISION_MODEL_API_KEY
              valueFrom: { secretKeyRef: { name: forgium, key: vision-model-api-key, optional: true } }
            - name: FORGIUM_VISION_MODEL_HEADERS
              valueFrom: { secretKeyRef: { name: forgium, key: vision-model-headers, optional: true } }
            - name: HF_TOKEN
              valueFrom: { secretKeyRef: { name: forgium, key: hf-token, optional: true } }
---
apiVersion: v1
kind: Service
metadata: { name: forgium-command }
spec:
  selector: { app.kubernetes.io/component: command }
  ports: [{ port: 8080, targetPort: http }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: forgium-query }
spec:
  replicas: 2
  selector: { matchLabels: { app.kubernetes.io/component: query } }
  template:
    metadata: { labels: { app.kubernetes.io/component: query } }
    spec:
      containers:
        - name: forgium
          args: [serve, --roles, query]
          resources: { requests: { cpu: 100m, memory: 128Mi } }
          env:
            - name: FORGIUM_DATABASE_URL
              valueFrom: { secretKeyRef: { name: forgium, key: query-database-url } }
---
apiVersion: v1
kind: Service
metadata: { name: forgium-query }
spec:
  selector: { app.kubernetes.io/component: query }
  ports: [{ port: 8080, targetPort: http }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: forgium-projector }
spec:
  replicas: 1
  selector: { matchLabels: { app.kubernetes.io/component: projector } }
  template:
    metadata: { labels: { app.kubernetes.io/component: projector } }
    spec:
      containers:
        - name: forgium
          args: [serve, --roles, projector]
          resources: { requests: { cpu: 100m, memory: 128Mi } }
          env:
            - name: FORGIUM_DATABASE_URL
              valueFrom: { secretKeyRef: { name: forgium, key: database-url } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: forgium-relay }
spec:
  replicas: 1
  selector: { matchLabels: { app.kubernetes.io/component: relay } }
  template:
    metadata: { labels: { app.kubernetes.io/component: relay } }
    spec:
      containers:
        - name: forgium
          args: [serve, --roles, relay]
          resources: { requests: { cpu: 100m, memory: 128Mi } }
          env:
            - name: FORGIUM_DATABASE_URL
              valueFrom: { secretKeyRef: { name: forgium, key: database-url } }
            - name: FORGIUM_NATS_URL
              valueFrom: { secretKeyRef: { name: forgium, key: nats-url } }
