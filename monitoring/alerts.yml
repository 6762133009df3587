# Prometheus alert rules for cronfire. They expect its nodes to be scraped under the job name "cronfire".
# docs/monitoring.md explains the metrics.
groups:
  - name: cronfire
    rules:
      - alert: CronfireNodeDown
        expr: up{job="cronfire"} == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "The node {{ $labels.instance }} does not answer."

      - alert: CronfireDown
        expr: absent(cronfire_database_up == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "No node answers with a working database, so nothing fires."

      - alert: CronfireDatabaseUnreachable
        expr: cronfire_database_up == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "The node {{ $labels.instance }} cannot reach the database."

      - alert: CronfireSchedulerDead
        expr: max by (job) (cronfire_scheduler_alive) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "No node is scheduling, so nothing fires."

      - alert: CronfireSchedulerSuspended
        expr: max by (job) (cronfire_scheduler_suspended) == 1
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: 'Nothing fires until someone runs "cronfire scheduler resume".'

      - alert: CronfireSchedulerBehind
        expr: max by (job) (cronfire_scheduler_lag_seconds) > 60
          unless max by (job) (cronfire_scheduler_suspended) == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "A job has waited {{ $value | humanizeDuration }} for its fire."

      - alert: CronfireDeliveriesBehind
        expr: max by (job) (cronfire_outbox_oldest_age_seconds{state="due"}) > 60
          unless max by (job) (cronfire_scheduler_suspended) == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "A fire has waited {{ $value | humanizeDuration }} to be sent."

      - alert: CronfireClockSetBack
        expr: max by (job) (cronfire_clock_setback_seconds) > 60
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The clock of the database has jumped back, and is {{ $value | humanizeDuration }} behind the newest fire."

      - alert: CronfireJobsFailing
        expr: max by (job) (cronfire_jobs_failing) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'Jobs that need attention: {{ $value }}. "cronfire status" names them.'

      - alert: CronfireJobFailing
        expr: max by (job, lineage, name) (cronfire_job_failing) == 1
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "The job {{ $labels.name }} needs attention."

      - alert: CronfireAgentAbsent
        expr: max by (job) (cronfire_agents_absent) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Fires wait for an agent or a runner that has no worker."

      - alert: CronfireChannelBroken
        expr: max by (job) (cronfire_channels_broken) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "A channel cannot be reached, so people may not hear of failures."

      - alert: CronfireJobMetricsCutOff
        expr: max by (job) (cronfire_jobs_without_metrics) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'Too many jobs have the label "metrics". Left without series: {{ $value }}.'
