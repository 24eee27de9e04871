{{- range $name, $most := dict "api" 1 "aggregator" 1 "worker" "25%" }}
{{- $role := dict "root" $ "role" $name }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "plymill.metadata" $role | nindent 2 }}
spec:
  maxUnavailable: {{ $most }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "plymill.selector" $role | nindent 6 }}
{{- end }}
