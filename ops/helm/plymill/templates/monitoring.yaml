{{- if .Values.monitoring.enabled }}
{{- $labels := .Values.monitoring.labels }}
{{- range $name := list "api" "aggregator" }}
{{- $role := dict "root" $ "role" $name "labels" $labels }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "plymill.metadata" $role | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "plymill.selector" $role | nindent 6 }}
  podMetricsEndpoints:
    - port: http
      interval: 15s
      # The rules and the dashboard know the jobs by these names.
      relabelings: [{ action: replace, targetLabel: job, replacement: plymill-{{ $name }} }]
{{- end }}
---
{{- $rules := .Files.Get "files/alerts.yml" | fromYaml }}
{{- range $rules.groups }}
{{- range .rules }}
{{- $_ := set . "expr" (include "plymill.ownSeries" (dict "root" $ "query" .expr)) }}
{{- $_ := set .labels "namespace" $.Release.Namespace }}
{{- end }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "plymill.metadata" (dict "root" . "role" "alerts" "labels" $labels) | nindent 2 }}
spec:
  {{- toYaml $rules | nindent 2 }}
---
{{- $dashboard := .Files.Get "files/dashboard.json" | fromJson }}
{{- $_ := set $dashboard "uid" (printf "plymill-%s" (sha256sum .Release.Namespace | trunc 8)) }}
{{- $_ := set $dashboard "title" (printf "%s (%s)" $dashboard.title .Release.Namespace) }}
{{- range $dashboard.panels }}
{{- range .targets }}
{{- $_ := set . "expr" (include "plymill.ownSeries" (dict "root" $ "query" .expr)) }}
{{- end }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "plymill.metadata" (dict "root" . "role" "dashboard" "labels" .Values.monitoring.dashboardLabels) | nindent 2 }}
data:
  plymill-{{ .Release.Namespace }}.json: {{ toJson $dashboard | quote }}
{{- end }}
