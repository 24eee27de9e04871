{{- $role := dict "root" . "role" "api" "placedAs" "api" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "plymill.metadata" $role | nindent 2 }}
spec:
  replicas: {{ .Values.api.replicas }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels:
      {{- include "plymill.selector" $role | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "plymill.selector" $role | nindent 8 }}
    spec:
      {{- include "plymill.pod" $role | nindent 6 }}
      {{- include "plymill.spread" $role | nindent 6 }}
      # The pause below, and 20 seconds for open requests.
      terminationGracePeriodSeconds: 40
      containers:
        - {{- include "plymill.ledgerContainer" $role | nindent 10 }}
          args: [serve, --host, 0.0.0.0, --port, "8000"]
          ports: [{ name: http, containerPort: 8000 }]
          {{- /* With a full disk, users must still reach their results, and delete some. */}}
          {{- include "plymill.probes" (dict "path" "/healthz" "ready" "/readyz?write=false") | nindent 10 }}
          lifecycle:
            # Requests still come until every proxy has learnt that the pod is going.
            preStop:
              exec: { command: [sleep, "10"] }
---
apiVersion: v1
kind: Service
metadata:
  {{- include "plymill.metadata" $role | nindent 2 }}
spec:
  selector:
    {{- include "plymill.selector" $role | nindent 4 }}
  ports: [{ name: http, port: 8000, targetPort: http }]
