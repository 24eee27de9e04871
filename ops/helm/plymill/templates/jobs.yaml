{{- /* `db prepare` makes a first schema, but migrates none. */}}
{{- $migrate := list "db" (.Values.migrations.allowed | ternary "upgrade" "prepare") }}
{{- $jobs := list (dict "role" "migrate" "hook" "pre-install,pre-upgrade" "args" $migrate) }}
{{- if .Values.pinEngine }}
{{- $pin := list "engine" "pin" "--unfinished" }}
{{- $jobs = append $jobs (dict "role" "pin-engine" "hook" "post-upgrade,post-rollback" "args" $pin) }}
{{- end }}
{{- range $jobs }}
{{- $job := merge (dict "root" $ "placedAs" "aggregator" "services" (list "database")) . }}
{{- $_ := set $job "secrets" (dict "PLYMILL_DATABASE_URL" $.Values.database.secret) }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "plymill.metadata" $job | nindent 2 }}
  annotations:
    helm.sh/hook: {{ .hook }}
    # A job that failed stays, with its log.
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 2
  template:
    metadata:
      labels:
        {{- include "plymill.selector" $job | nindent 8 }}
    spec:
      {{- include "plymill.pod" $job | nindent 6 }}
      restartPolicy: Never
      containers:
        - {{- include "plymill.container" $job | nindent 10 }}
          args: {{ toJson .args }}
          resources: {{ toJson $.Values.migrations.resources }}
{{- if $.Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "plymill.metadata" $job | nindent 2 }}
  annotations:
    # A hook too, as the first job runs before the release's other objects are made.
    helm.sh/hook: {{ .hook }}
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  {{- include "plymill.networkPolicy" $job | nindent 2 }}
{{- end }}
{{- end }}
