# docs/deploying.md has the steps. Install one release in a namespace.

image:
  # Required: where you pushed the image of ops/Dockerfile.
  repository: ""
  # By default, the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Secrets that you have made. Each key holds a whole URL.
database:
  secret: { name: plymill, key: database-url }
redis:
  secret: { name: plymill, key: redis-url }

# PLYMILL_ variables for the APIs and aggregators, which must agree. They are not secret.
settings: {}
#  PLYMILL_RETENTION_DAYS: 30

logs:
  format: json
  level: info

# For every pod, such as the CA that a URL names.
extraVolumes: []
extraVolumeMounts: []

migrations:
  # A migration cannot be undone. Until you have a backup and set this, an upgrade that needs one
  # fails and changes nothing.
  allowed: false
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 1Gi }

# After an upgrade or a rollback, moves new and unfinished batches to the image's Stockfish.
# Switch it off if workers outside this release have another.
pinEngine: true

api:
  replicas: 2
  resources:
    requests: { cpu: 250m, memory: 512Mi }
    limits: { memory: 2Gi }
  nodeSelector: {}
  tolerations: []
  affinity: {}

aggregator:
  # docs/performance.md says how many you need.
  replicas: 2
  resources:
    requests: { cpu: 500m, memory: 512Mi }
    limits: { memory: 2Gi }
  nodeSelector: {}
  tolerations: []
  affinity: {}

worker:
  # Not used with autoscaling.
  replicas: 1
  # Whole CPUs, each with one engine. They are pinned where the kubelet's CPU policy is `static`.
  cpus: 2
  memoryMiPerCpu: 384
  # For running units to finish. One that takes longer is searched again.
  drainSeconds: 120
  nodeSelector: {}
  tolerations: []
  affinity: {}

flower:
  enabled: false
  # The key holds user:password.
  secret: { name: plymill, key: flower-login }
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 512Mi }
  nodeSelector: {}
  tolerations: []
  affinity: {}

# Needs KEDA, and a Prometheus that scrapes the aggregators.
autoscaling:
  enabled: false
  # Required, as in http://prometheus-operated.monitoring:9090
  prometheusUrl: ""
  minWorkers: 0
  maxWorkers: 20
  # There are as many workers as would empty the queue in this time.
  targetSeconds: 300
  # Of one CPU, as `plymill engine` shows it.
  nodesPerSecond: 750000
  # How long the queue must be empty before the last worker goes.
  cooldownSeconds: 300

monitoring:
  # A PodMonitor, a PrometheusRule and Grafana's dashboard. Needs the Prometheus operator.
  enabled: false
  # Those by which your Prometheus selects monitors and rules.
  labels: {}
  dashboardLabels: { grafana_dashboard: "1" }

ingress:
  enabled: false
  className: ""
  host: ""
  # Required: keys and logins must not travel in the clear.
  tlsSecret: ""
  # Give your controller the limits of ops/nginx/plymill.conf.
  annotations: {}

# Each `from` and `to` is a list of a NetworkPolicy's peers. An empty one allows any address.
networkPolicy:
  enabled: true
  api:
    from: []
  metrics:
    from:
      - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: monitoring } }
  database:
    port: 5432
    to: []
  redis:
    port: 6379
    to: []
  webhooks:
    # Add the networks of PLYMILL_WEBHOOK_NETWORKS.
    to:
      - ipBlock:
          cidr: 0.0.0.0/0
          except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
      - ipBlock: { cidr: "2000::/3" }
