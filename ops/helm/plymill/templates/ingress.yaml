{{- if .Values.ingress.enabled }}
{{- $role := dict "root" . "role" "api" }}
{{- $host := required "Set ingress.host." .Values.ingress.host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "plymill.metadata" $role | nindent 2 }}
  annotations: {{ toJson .Values.ingress.annotations }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ . }}
  {{- end }}
  tls:
    - hosts: [{{ quote $host }}]
      secretName: {{ required "Set ingress.tlsSecret." .Values.ingress.tlsSecret }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: {{ include "plymill.name" $role }}, port: { name: http } }
{{- end }}
