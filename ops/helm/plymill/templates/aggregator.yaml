{{- $role := dict "root" . "role" "aggregator" "placedAs" "aggregator" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "plymill.metadata" $role | nindent 2 }}
spec:
  replicas: {{ .Values.aggregator.replicas }}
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
      # To store what has ended, and give its other games back.
      terminationGracePeriodSeconds: 30
      containers:
        - {{- include "plymill.ledgerContainer" $role | nindent 10 }}
          args: [aggregator, --metrics-host, 0.0.0.0, --metrics-port, "9808"]
          ports: [{ name: http, containerPort: 9808 }]
          {{- include "plymill.probes" (dict "path" "/healthz") | nindent 10 }}
