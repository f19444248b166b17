-- A point may have several trials. trial_record.position is now the key of the point, which its repeats share,
-- and sweep_record.planned is -1 for a sweep that runs until it is stopped.

ALTER TABLE sweep_record ADD COLUMN repeats INTEGER NOT NULL DEFAULT 1;
ALTER TABLE trial_record ADD COLUMN repeat INTEGER NOT NULL DEFAULT 0;

DROP VIEW trials;
CREATE VIEW trials AS
SELECT s.name AS sweep, t.trial, t.state, t.reason, coalesce(t.params_with_defaults, t.params) AS params, t.objective,
       (SELECT coalesce(max(e.epoch), 0) FROM epoch_record AS e WHERE e.sweep_id = t.sweep_id AND e.trial = t.trial) AS epochs,
       t.seconds, t.attempts, t.position IS NOT NULL AS current, t.seed AS trial_seed, t.repeat AS trial_repeat
FROM sweep_record AS s JOIN trial_record AS t ON t.sweep_id = s.id;
