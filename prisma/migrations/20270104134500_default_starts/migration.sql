-- A start that nobody gave lay exactly one interval after the making of some version. Updates and copies kept it.
UPDATE "CronJob" SET schedule = (schedule::jsonb || '{"isStartDefault": true}')::json
WHERE schedule->>'kind' = 'interval' AND (schedule->>'startAt', schedule->>'everySeconds') IN (
  SELECT schedule->>'startAt', schedule->>'everySeconds' FROM "CronJob"
  WHERE (schedule->>'startAt')::numeric = (extract(epoch FROM "createdAt") + (schedule->>'everySeconds')::numeric) * 1000
);
