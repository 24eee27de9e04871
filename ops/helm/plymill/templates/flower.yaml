{{- if .Values.flower.enabled }}
{{- $role := dict "root" . "role" "flower" "placedAs" "flower" }}
{{- $_ := set $role "secrets" (dict "PLYMILL_REDIS_URL" .Values.redis.secret "PLYMILL_FLOWER_LOGIN" .Values.flower.secret) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "plymill.metadata" $role | nindent 2 }}
spec:
  replicas: 1
  selector:
    matchLabels:
      {{- include "plymill.selector" $role | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "plymill.selector" $role | nindent 8 }}
    spec:
      {{- include "plymill.pod" $role | nindent 6 }}
      containers:
        - {{- include "plymill.container" $role | nindent 10 }}
          args: [flower, --host, 0.0.0.0, --port, "5555"]
          ports: [{ name: http, containerPort: 5555 }]
          resources: {{ toJson .Values.flower.resources }}
          {{- include "plymill.probes" (dict "path" "/healthcheck") | nindent 10 }}
{{- end }}
