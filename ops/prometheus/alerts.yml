# Every aggregator serves the same figures from the ledger, so those take `max`. The others hold
# each aggregator's own part. docs/operations.md says what to do about each alert.
groups:
  - name: plymill
    rules:
      - alert: PlymillAggregatorDown
        # Also true where a stopped container has left no target behind.
        expr: absent(up{job="plymill-aggregator"} == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No aggregator answers, so games are stored but not analysed.

      - alert: PlymillLedgerUnread
        # Such an aggregator stops serving the ledger's figures, on which the next rules rest.
        expr: max(plymill_ledger_age_seconds) > 30
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: An aggregator cannot read the ledger, or hangs.

      - alert: PlymillNoWorkers
        # With nothing waiting, a cluster may well have scaled to zero. A new machine takes minutes.
        expr: |
          max(plymill_missing_engines) > 0
          or (max(plymill_engine_slots) == 0 and max(plymill_queue_nodes) > 0)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Games wait, and no worker with their engine is alive.

      - alert: PlymillQueueStalled
        # Later passes raise only the nodes, and cached work only the positions.
        expr: |
          max(plymill_queue_nodes) > 0
          and max(plymill_engine_slots) > 0
          and max(rate(plymill_nodes_total[5m])) == 0
          and max(rate(plymill_positions_total[5m])) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Games wait and workers are alive, but no result is stored.

      - alert: PlymillGamesFailing
        expr: max(increase(plymill_games_total{status="failed"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Games have failed in the last 15 minutes.

      - alert: PlymillAggregatorBehind
        # 500 posts are a turn of its loop. A slow aggregator also sends out less, so more
        # often the sign is slots that idle although each has several games waiting.
        expr: |
          max(plymill_unstored_messages) > 500
          or (
            (sum(rate(plymill_unit_seconds_sum[5m])) > 0) / max(plymill_engine_slots) < 0.5
            and max(plymill_queue_depth) / max(plymill_engine_slots) > 500
          )
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The aggregators do not keep up with the workers.

      - alert: PlymillApiFailing
        # With the database down, /readyz fails even while nobody sends games.
        expr: |
          sum(rate(plymill_api_requests_total{status=~"5.."}[2m])) > 0
          or absent(up{job="plymill-api"} == 1)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The API is down, or keeps answering with server errors.
