{{- $role := dict "root" . "role" "worker" "placedAs" "worker" }}
{{- $worker := .Values.worker }}
{{- /* Stockfish shares its network between engines in /dev/shm, whose default size is too small. */}}
{{- $_ := set $role "volumes" (list (dict "name" "shm" "emptyDir" (dict "medium" "Memory"))) }}
{{- $_ := set $role "mounts" (list (dict "name" "shm" "mountPath" "/dev/shm")) }}
{{- $_ := set $role "secrets" (dict "PLYMILL_REDIS_URL" .Values.redis.secret) }}
{{- $memory := printf "%dMi" (add 256 (mul $worker.cpus $worker.memoryMiPerCpu)) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "plymill.metadata" $role | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ $worker.replicas }}
  {{- end }}
  strategy:
    # Workers fill their machines, so a new one needs the room of an old one.
    rollingUpdate: { maxUnavailable: 25%, maxSurge: 0 }
  selector:
    matchLabels:
      {{- include "plymill.selector" $role | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "plymill.selector" $role | nindent 8 }}
    spec:
      {{- include "plymill.pod" $role | nindent 6 }}
      terminationGracePeriodSeconds: {{ $worker.drainSeconds }}
      containers:
        - {{- include "plymill.container" $role | nindent 10 }}
          args: [worker, --jobs, "{{ $worker.cpus }}", --health-host, 0.0.0.0, --health-port, "9809"]
          ports: [{ name: http, containerPort: 9809 }]
          # Only a pod whose requests equal its limits gets CPUs of its own.
          resources:
            requests: { cpu: "{{ $worker.cpus }}", memory: {{ $memory }} }
            limits: { cpu: "{{ $worker.cpus }}", memory: {{ $memory }} }
          {{- include "plymill.probes" (dict "path" "/healthz") | nindent 10 }}
