{{/* Where a template takes a dict, `root` is the chart's context and `role` the component. */}}

{{- define "plymill.name" -}}
{{- $release := .root.Release.Name -}}
{{- $prefix := contains "plymill" $release | ternary $release (printf "%s-plymill" $release) -}}
{{ $prefix | trunc 50 | trimSuffix "-" }}-{{ .role }}
{{- end }}

{{- define "plymill.selector" -}}
app.kubernetes.io/name: plymill
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/component: {{ .role }}
{{- end }}

{{- define "plymill.metadata" -}}
name: {{ include "plymill.name" . }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- include "plymill.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .root.Release.Service }}
  {{- with .labels }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{/* All of a pod but its container. `volumes` are the role's own. */}}
{{- define "plymill.pod" -}}
{{- $values := .root.Values -}}
automountServiceAccountToken: false
# Kubernetes would set variables such as PLYMILL_API_PORT.
enableServiceLinks: false
# So that the pause process reaps dead engines, and no role is process 1, which ignores SIGTERM
# until it has a handler.
shareProcessNamespace: true
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  seccompProfile: { type: RuntimeDefault }
{{- with $values.image.pullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
{{- $scratch := dict "name" "tmp" "emptyDir" (dict) }}
volumes: {{ concat (list $scratch) (.volumes | default list) $values.extraVolumes | toJson }}
{{- range $key, $value := pick (index $values .placedAs) "nodeSelector" "tolerations" "affinity" }}
{{- with $value }}
{{ $key }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- end }}

{{/* What every container has. `secrets` maps variables to references; `mounts` are its own. */}}
{{- define "plymill.container" -}}
{{- $values := .root.Values -}}
{{- $repository := required "Set image.repository to where you pushed the image." $values.image.repository -}}
name: {{ .role }}
image: "{{ $repository }}:{{ $values.image.tag | default .root.Chart.AppVersion }}"
imagePullPolicy: {{ $values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- $scratch := dict "name" "tmp" "mountPath" "/tmp" }}
volumeMounts: {{ concat (list $scratch) (.mounts | default list) $values.extraVolumeMounts | toJson }}
env:
  # The image's own folder is read-only here.
  - { name: PLYMILL_DATA_DIR, value: /tmp/plymill }
  {{- range $name, $reference := .secrets }}
  - { name: {{ $name }}, valueFrom: { secretKeyRef: {{ toJson $reference }} } }
  {{- end }}
  {{- $logs := dict "PLYMILL_LOG_FORMAT" $values.logs.format "PLYMILL_LOG_LEVEL" $values.logs.level }}
  {{- range $name, $value := merge (dict) (.settings | default dict) $logs }}
  {{- /* `quote` would write 1000000 as 1e+06. */}}
  - { name: {{ $name }}, value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }} }
  {{- end }}
{{- end }}

{{/* The container of an API or an aggregator. */}}
{{- define "plymill.ledgerContainer" -}}
{{- $values := .root.Values -}}
{{- $secrets := dict "PLYMILL_DATABASE_URL" $values.database.secret "PLYMILL_REDIS_URL" $values.redis.secret -}}
{{ include "plymill.container" (merge (dict "secrets" $secrets "settings" $values.settings) .) }}
resources: {{ (index $values .role).resources | toJson }}
{{- end }}

{{/* `path` tells whether the process lives, and `ready` whether it can serve. */}}
{{- define "plymill.probes" -}}
startupProbe:
  httpGet: { path: {{ .path }}, port: http }
  periodSeconds: 2
  timeoutSeconds: 2
  failureThreshold: 60
livenessProbe:
  httpGet: { path: {{ .path }}, port: http }
  periodSeconds: 15
  timeoutSeconds: 10
  failureThreshold: 4
readinessProbe:
  httpGet: { path: {{ .ready | default .path | quote }}, port: http }
  periodSeconds: 10
  timeoutSeconds: 10
  failureThreshold: 3
{{- end }}

{{- define "plymill.spread" -}}
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels:
        {{- include "plymill.selector" . | nindent 8 }}
{{- end }}

{{/* Narrows each series in a PromQL `query` to this namespace, as a Prometheus may serve several. */}}
{{- define "plymill.ownSeries" -}}
{{- $series := `\b(plymill_\w+|process_\w+|up)\b(?:\{([^}]*)\})?` -}}
{{ regexReplaceAll $series .query (printf `${1}{namespace=%q,${2}}` .root.Release.Namespace) | replace ",}" "}" }}
{{- end }}

{{/* A role's policy. It may reach DNS and its `services`, and `from` may reach its port. */}}
{{- define "plymill.networkPolicy" -}}
{{- $policy := .root.Values.networkPolicy -}}
podSelector:
  matchLabels:
    {{- include "plymill.selector" . | nindent 4 }}
policyTypes: [Ingress, Egress]
{{- with .from }}
ingress:
  {{- range . }}
  - { from: {{ (index $policy .).from | toJson }}, ports: [{ port: http }] }
  {{- end }}
{{- end }}
egress:
  - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
  {{- range .services }}
  {{- $service := index $policy . }}
  - to: {{ toJson $service.to }}
    {{- with $service.port }}
    ports: [{ port: {{ . }} }]
    {{- end }}
  {{- end }}
{{- end }}
