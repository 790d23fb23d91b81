# `kubectl apply -k deploy`. Postgres, NATS and the Secret `forgium` are yours to provide.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - kubernetes/roles.yaml
  - kubernetes/proxy.yaml

patches:
  - path: kubernetes/every-role.yaml
    target: { kind: Deployment, labelSelector: app.kubernetes.io/component!=proxy }

images:
  - { name: forgium, newName: forgium, newTag: 0.2.0 }

configMapGenerator:
  - name: forgium
    literals:
      - FORGIUM_PUBLIC_URL=http://forgium
      - FORGIUM_MODEL=builtin
  - name: forgium-proxy
    files: [default.conf.template=nginx.conf.template]

labels:
  - pairs: { app.kubernetes.io/name: forgium }
    includeSelectors: true
