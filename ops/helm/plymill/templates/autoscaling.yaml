{{- if .Values.autoscaling.enabled }}
{{- $role := dict "root" . "role" "worker" }}
{{- $scaling := .Values.autoscaling }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "plymill.metadata" $role | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ include "plymill.name" $role }}
  minReplicaCount: {{ $scaling.minWorkers }}
  maxReplicaCount: {{ $scaling.maxWorkers }}
  pollingInterval: 10
  cooldownPeriod: {{ $scaling.cooldownSeconds }}
  triggers:
    # Redis's lists would not do: they stay short, and are empty while there is no worker.
    - type: prometheus
      metadata:
        serverAddress: {{ required "Set autoscaling.prometheusUrl." $scaling.prometheusUrl | quote }}
        query: {{ include "plymill.ownSeries" (dict "root" . "query" "max(plymill_queue_nodes)") | quote }}
        threshold: "{{ mul .Values.worker.cpus $scaling.nodesPerSecond $scaling.targetSeconds }}"
        # With no figure the workers stay as they are. By default it would count as an empty queue.
        ignoreNullValues: "false"
{{- end }}
