# Unit tests of the alert rules, for `promtool test rules`. Each also counts the alerts, so that no other fires.
rule_files: [../../monitoring/alerts.yml]
tests:
  - name: a restart and a burst alert nobody
    interval: 1m
    input_series:
      - { series: 'up{job="cronfire",instance="a"}', values: 1x28 0 1 }
      - { series: 'cronfire_database_up{job="cronfire",instance="a"}', values: 1x28 _ 1 }
      - { series: 'cronfire_scheduler_alive{job="cronfire",instance="a"}', values: 1x29 0 }
      - { series: 'cronfire_scheduler_suspended{job="cronfire",instance="a"}', values: 0x20 1x9 }
      - { series: 'cronfire_scheduler_lag_seconds{job="cronfire",instance="a"}', values: 0x29 90 }
      - { series: 'cronfire_outbox_oldest_age_seconds{job="cronfire",instance="a",state="due"}', values: 0x27 70x2 }
      - { series: 'cronfire_outbox_oldest_age_seconds{job="cronfire",instance="a",state="later"}', values: 9000x30 }
      - { series: 'cronfire_jobs_failing{job="cronfire",instance="a"}', values: 0x30 }
      - { series: 'cronfire_job_failing{job="cronfire",instance="a",lineage="job_1",name="backup"}', values: 0x30 }
      - { series: 'cronfire_agents_absent{job="cronfire",instance="a"}', values: 0x30 }
      - { series: 'cronfire_channels_broken{job="cronfire",instance="a"}', values: 0x30 }
      - { series: 'cronfire_clock_setback_seconds{job="cronfire",instance="a"}', values: 0x30 }
      - { series: 'cronfire_jobs_without_metrics{job="cronfire",instance="a"}', values: 0x30 }
    promql_expr_test:
      - { expr: 'count(ALERTS{alertstate="firing"}) or vector(0)', eval_time: 30m, exp_samples: [{ value: 0 }] }

  - name: one node is down and one is cut off, while a third works
    interval: 1m
    input_series:
      - { series: 'cronfire_database_up{job="cronfire",instance="a"}', values: 1x30 }
      - { series: 'up{job="cronfire",instance="b"}', values: 1x20 0x9 }
      - { series: 'cronfire_database_up{job="cronfire",instance="c"}', values: 1x20 0x9 }
    alert_rule_test:
      - alertname: CronfireNodeDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: cronfire, instance: b, severity: warning }
            exp_annotations: { summary: "The node b does not answer." }
      - alertname: CronfireDatabaseUnreachable
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: cronfire, instance: c, severity: warning }
            exp_annotations: { summary: "The node c cannot reach the database." }
    promql_expr_test:
      - { expr: 'count(ALERTS{alertstate="firing"}) or vector(0)', eval_time: 30m, exp_samples: [{ value: 2 }] }

  - name: every node has vanished from discovery
    interval: 1m
    input_series:
      - { series: 'cronfire_database_up{job="cronfire",instance="a"}', values: 1x20 stale }
    alert_rule_test:
      - alertname: CronfireDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "No node answers with a working database, so nothing fires." }
    promql_expr_test:
      - { expr: 'count(ALERTS{alertstate="firing"}) or vector(0)', eval_time: 30m, exp_samples: [{ value: 1 }] }

  - name: a suspension is one alert, whatever piles up
    interval: 1m
    input_series:
      - { series: 'cronfire_database_up{job="cronfire",instance="a"}', values: 1x30 }
      - { series: 'cronfire_scheduler_suspended{job="cronfire",instance="a"}', values: 1x30 }
      - { series: 'cronfire_scheduler_lag_seconds{job="cronfire",instance="a"}', values: 0+60x30 }
      - { series: 'cronfire_outbox_oldest_age_seconds{job="cronfire",instance="a",state="due"}', values: 0+60x30 }
    alert_rule_test:
      - alertname: CronfireSchedulerSuspended
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: cronfire, severity: critical }
            exp_annotations: { summary: 'Nothing fires until someone runs "cronfire scheduler resume".' }
    promql_expr_test:
      - { expr: 'count(ALERTS{alertstate="firing"}) or vector(0)', eval_time: 30m, exp_samples: [{ value: 1 }] }

  - name: nothing is scheduled or sent
    interval: 1m
    input_series:
      - { series: 'cronfire_database_up{job="cronfire",instance="a"}', values: 1x30 }
      - { series: 'cronfire_scheduler_alive{job="cronfire",instance="a"}', values: 0x30 }
      - { series: 'cronfire_scheduler_suspended{job="cronfire",instance="a"}', values: 0x30 }
      - { series: 'cronfire_scheduler_lag_seconds{job="cronfire",instance="a"}', values: 0+60x30 }
      - { series: 'cronfire_outbox_oldest_age_seconds{job="cronfire",instance="a",state="due"}', values: 120x30 }
      - { series: 'cronfire_clock_setback_seconds{job="cronfire",instance="a"}', values: 3600x30 }
    alert_rule_test:
      - alertname: CronfireSchedulerDead
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: cronfire, severity: critical }
            exp_annotations: { summary: "No node is scheduling, so nothing fires." }
      - alertname: CronfireSchedulerBehind
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: cronfire, severity: critical }
            exp_annotations: { summary: "A job has waited 30m 0s for its fire." }
      - alertname: CronfireDeliveriesBehind
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: cronfire, severity: warning }
            exp_annotations: { summary: "A fire has waited 2m 0s to be sent." }
      - alertname: CronfireClockSetBack
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: cronfire, severity: warning }
            exp_annotations:
              { summary: "The clock of the database has jumped back, and is 1h 0m 0s behind the newest fire." }
    promql_expr_test:
      - { expr: 'count(ALERTS{alertstate="firing"}) or vector(0)', eval_time: 30m, exp_samples: [{ value: 4 }] }

  - name: what two nodes both report alerts once
    interval: 1m
    input_series:
      - { series: 'cronfire_database_up{job="cronfire",instance="a"}', values: 1x30 }
      - { series: 'cronfire_jobs_failing{job="cronfire",instance="a"}', values: 3x30 }
      - { series: 'cronfire_jobs_failing{job="cronfire",instance="b"}', values: 3x30 }
      - { series: 'cronfire_job_failing{job="cronfire",instance="a",lineage="job_1",name="backup"}', values: 1x30 }
      - { series: 'cronfire_job_failing{job="cronfire",instance="b",lineage="job_1",name="backup"}', values: 1x30 }
      - { series: 'cronfire_agents_absent{job="cronfire",instance="a"}', values: 1x30 }
      - { series: 'cronfire_agents_absent{job="cronfire",instance="b"}', values: 1x30 }
      - { series: 'cronfire_channels_broken{job="cronfire",instance="a"}', values: 1x30 }
      - { series: 'cronfire_channels_broken{job="cronfire",instance="b"}', values: 1x30 }
      - { series: 'cronfire_jobs_without_metrics{job="cronfire",instance="a"}', values: 7x30 }
      - { series: 'cronfire_jobs_without_metrics{job="cronfire",instance="b"}', values: 7x30 }
    alert_rule_test:
      - alertname: CronfireJobsFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: cronfire, severity: warning }
            exp_annotations: { summary: 'Jobs that need attention: 3. "cronfire status" names them.' }
      - alertname: CronfireJobFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: cronfire, lineage: job_1, name: backup, severity: warning }
            exp_annotations: { summary: "The job backup needs attention." }
      - alertname: CronfireAgentAbsent
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: cronfire, severity: warning }
            exp_annotations: { summary: "Fires wait for an agent or a runner that has no worker." }
      - alertname: CronfireChannelBroken
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: cronfire, severity: warning }
            exp_annotations: { summary: "A channel cannot be reached, so people may not hear of failures." }
      - alertname: CronfireJobMetricsCutOff
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: cronfire, severity: warning }
            exp_annotations: { summary: 'Too many jobs have the label "metrics". Left without series: 7.' }
    promql_expr_test:
      - { expr: 'count(ALERTS{alertstate="firing"}) or vector(0)', eval_time: 30m, exp_samples: [{ value: 5 }] }
