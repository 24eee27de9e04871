# promtool test rules ops/prometheus/alerts.test.yml
# Each case lists every alert that fires, and so shows too that the others do not.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a busy cluster that keeps up, with one aggregator of two down
    interval: 1m
    input_series:
      - &aggregator { series: 'up{job="plymill-aggregator", instance="a"}', values: 1x40 }
      - { series: 'up{job="plymill-aggregator", instance="b"}', values: 0x40 }
      - &api { series: 'up{job="plymill-api"}', values: 1x40 }
      - &slots { series: 'plymill_engine_slots{instance="a"}', values: 4x40 }
      - &deep { series: 'plymill_queue_depth{instance="a", queue="bulk"}', values: 90000x40 }
      - &queued { series: 'plymill_queue_nodes{instance="a"}', values: 9000000000x40 }
      - &searching { series: 'plymill_nodes_total{instance="a"}', values: 0+1000000x40 }
      - &no_positions { series: 'plymill_positions_total{source="cache"}', values: 7x40 }
      - { series: 'plymill_unit_seconds_sum{instance="a"}', values: 0+230x40 }
      - { series: 'plymill_unstored_messages{instance="a"}', values: 3x40 }
      - { series: 'plymill_games_total{status="rejected"}', values: 0+5x40 }
      - { series: 'plymill_games_total{status="failed"}', values: 9x40 }
      - { series: 'plymill_api_requests_total{status="422"}', values: 0+5x40 }
    promql_expr_test:
      - &quiet { eval_time: 30m, expr: &firing 'count by (alertname) (ALERTS{alertstate="firing"})' }

  - name: scaled to zero with nothing to do
    interval: 1m
    input_series:
      - *aggregator
      - *api
      - &no_slots { series: 'plymill_engine_slots{instance="a"}', values: 0x40 }
      - { series: 'plymill_queue_depth{instance="a", queue="bulk"}', values: 0x40 }
    promql_expr_test: [*quiet]

  - name: a paused batch needs no worker
    interval: 1m
    input_series:
      - *aggregator
      - *api
      - *no_slots
      - *deep
      - &none_queued { series: 'plymill_queue_nodes{instance="a"}', values: 0x40 }
    promql_expr_test: [*quiet]

  - name: idle, with workers and a paused batch
    interval: 1m
    input_series:
      - *aggregator
      - *api
      - *slots
      - *deep
      - *none_queued
      - *no_positions
      - &no_nodes { series: 'plymill_nodes_total{instance="a"}', values: 500x40 }
    promql_expr_test: [*quiet]

  - name: the only aggregator stops answering
    interval: 1m
    input_series:
      - *api
      - { series: 'up{job="plymill-aggregator"}', values: 1x9 0x30 }
    promql_expr_test:
      - { eval_time: 11m, expr: *firing }
      - &aggregator_down
        eval_time: 13m
        expr: *firing
        exp_samples: [{ labels: '{alertname="PlymillAggregatorDown"}', value: 1 }]

  - name: the only aggregator leaves DNS
    interval: 1m
    input_series:
      - *api
      - { series: 'up{job="plymill-aggregator"}', values: 1x9 stale }
    promql_expr_test: [*aggregator_down]

  - name: games wait with no worker, which is not also called a stall
    interval: 1m
    input_series: [*aggregator, *api, *no_slots, *deep, *queued, *no_nodes, *no_positions]
    promql_expr_test:
      - { eval_time: 4m, expr: *firing }
      - eval_time: 30m
        expr: *firing
        exp_samples: [{ labels: '{alertname="PlymillNoWorkers"}', value: 1 }]

  - name: workers are alive and nothing moves
    interval: 1m
    input_series:
      - *aggregator
      - *api
      - *slots
      - *deep
      - *queued
      - *no_positions
      - { series: 'plymill_nodes_total{instance="a"}', values: 0+1000x10 10000x29 }
      - { series: 'plymill_unit_seconds_sum{instance="a"}', values: 0+230x10 2300x29 }
    promql_expr_test:
      - { eval_time: 17m, expr: *firing }
      - eval_time: 30m
        expr: *firing
        exp_samples: [{ labels: '{alertname="PlymillQueueStalled"}', value: 1 }]

  - name: work that all comes from the cache is no stall
    interval: 1m
    input_series:
      - *aggregator
      - *api
      - *slots
      - *deep
      - *queued
      - *no_nodes
      - { series: 'plymill_positions_total{source="cache"}', values: 0+9000x40 }
    promql_expr_test: [*quiet]

  - name: one game fails, and the alert ends by itself
    interval: 1m
    input_series:
      - *aggregator
      - *api
      - { series: 'plymill_games_total{status="failed"}', values: 0x9 1x30 }
    promql_expr_test:
      - eval_time: 11m
        expr: *firing
        exp_samples: [{ labels: '{alertname="PlymillGamesFailing"}', value: 1 }]
      - *quiet

  - name: results pile up
    interval: 1m
    input_series:
      - *aggregator
      - *api
      - { series: 'plymill_unstored_messages{instance="a"}', values: 800x40 }
    promql_expr_test:
      - { eval_time: 9m, expr: *firing }
      - &behind
        eval_time: 30m
        expr: *firing
        exp_samples: [{ labels: '{alertname="PlymillAggregatorBehind"}', value: 1 }]

  - name: slots idle beside a deep queue
    interval: 1m
    input_series:
      - *aggregator
      - *api
      - *slots
      - *deep
      - *queued
      - *searching
      - &one_busy_slot { series: 'plymill_unit_seconds_sum{instance="a"}', values: 0+60x40 }
    promql_expr_test: [*behind]

  - name: slots idle beside a single game
    interval: 1m
    input_series:
      - *aggregator
      - *api
      - *slots
      - *searching
      - *one_busy_slot
      - { series: 'plymill_queue_depth{instance="a", queue="live"}', values: 80x40 }
    promql_expr_test: [*quiet]

  - name: two aggregators share the work of the same four slots
    interval: 1m
    input_series:
      - *aggregator
      - *api
      - *slots
      - *deep
      - *queued
      - *searching
      - { series: 'plymill_engine_slots{instance="b"}', values: 4x40 }
      - { series: 'plymill_unit_seconds_sum{instance="a"}', values: 0+100x40 }
      - { series: 'plymill_unit_seconds_sum{instance="b"}', values: 0+100x40 }
    promql_expr_test: [*quiet]

  - name: the API keeps failing
    interval: 1m
    input_series:
      - *aggregator
      - *api
      - { series: 'plymill_api_requests_total{status="503"}', values: 0+4x40 }
    promql_expr_test:
      - { eval_time: 4m, expr: *firing }
      - &api_failing
        eval_time: 30m
        expr: *firing
        exp_samples: [{ labels: '{alertname="PlymillApiFailing"}', value: 1 }]

  - name: the API is down
    interval: 1m
    input_series: [*aggregator]
    promql_expr_test: [*api_failing]

  - name: an aggregator loses the database
    interval: 1m
    input_series:
      - *aggregator
      - *api
      - { series: 'plymill_ledger_age_seconds{instance="a"}', values: 1x9 20+60x30 }
    promql_expr_test:
      - { eval_time: 10m, expr: *firing }
      - eval_time: 13m
        expr: *firing
        exp_samples: [{ labels: '{alertname="PlymillLedgerUnread"}', value: 1 }]

  - name: the last worker with a batch's engine has gone, and others are busy
    interval: 1m
    input_series:
      - *aggregator
      - *api
      - *slots
      - *deep
      - *queued
      - *searching
      - { series: 'plymill_missing_engines{instance="a"}', values: 1x40 }
    promql_expr_test:
      - eval_time: 6m
        expr: *firing
        exp_samples: [{ labels: '{alertname="PlymillNoWorkers"}', value: 1 }]
