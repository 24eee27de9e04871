{{- if .Values.networkPolicy.enabled }}
{{- $roles := list
  (dict "role" "api" "from" (list "api" "metrics") "services" (list "database" "redis"))
  (dict "role" "aggregator" "from" (list "metrics") "services" (list "database" "redis" "webhooks"))
  (dict "role" "worker" "services" (list "redis"))
}}
{{- if .Values.flower.enabled }}
{{- /* `kubectl port-forward` reaches it all the same. */}}
{{- $roles = append $roles (dict "role" "flower" "services" (list "redis")) }}
{{- end }}
{{- range $roles }}
{{- $role := set . "root" $ }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "plymill.metadata" $role | nindent 2 }}
spec:
  {{- include "plymill.networkPolicy" $role | nindent 2 }}
{{- end }}
{{- end }}
