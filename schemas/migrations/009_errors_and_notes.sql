-- The line of its output that names its error. migrations.cpp fills it in for earlier attempts.
ALTER TABLE attempt_record ADD COLUMN printed_error TEXT;
ALTER TABLE attempt_record ADD COLUMN is_discarded INTEGER NOT NULL DEFAULT 0;  -- by `sweep redo`

ALTER TABLE trial_record ADD COLUMN note TEXT;
ALTER TABLE trial_record ADD COLUMN confirmation TEXT;  -- JSON of the last `sweep doctor --confirm`

ALTER TABLE run_record ADD COLUMN verdict TEXT;  -- JSON, once a run of `sweep replicate` has reached one

DROP VIEW attempts;
CREATE VIEW attempts AS
SELECT s.name AS sweep, a.trial, a.attempt, a.state, a.reason,
       CASE WHEN a.queued_at IS NULL THEN r.host ELSE a.node END AS host, a.pid, a.started_at, a.seconds, a.exit_code,
       a.signal, a.cpu_seconds, a.peak_rss_bytes, a.command, a.cwd, a.git_commit, a.script_hash, a.gpus, a.detail,
       a.error_tail, a.startup_seconds, a.warm, a.queued_at, a.slurm_job, a.run_id AS run,
       (SELECT hashes FROM code_record WHERE id = a.code_id) AS code_hashes,
       CASE a.state WHEN 'failed' THEN coalesce(a.printed_error, a.detail, a.reason) END AS error,
       a.is_discarded AS discarded
FROM sweep_record AS s JOIN attempt_record AS a ON a.sweep_id = s.id JOIN run_record AS r ON r.id = a.run_id;

DROP VIEW trials;
CREATE VIEW trials AS
SELECT s.name AS sweep, t.trial, t.state, t.reason, coalesce(t.params_with_defaults, t.params) AS params, t.objective,
       (SELECT coalesce(max(e.epoch), 0) FROM epoch_record AS e WHERE e.sweep_id = t.sweep_id AND e.trial = t.trial) AS epochs,
       t.seconds, t.attempts, t.position IS NOT NULL AS current, t.seed AS trial_seed, t.repeat AS trial_repeat,
       coalesce(t.feasible, CASE t.state WHEN 'completed' THEN 1 END) AS feasible,
       CASE t.state WHEN 'failed' THEN
         (SELECT coalesce(a.printed_error, a.detail, a.reason) FROM attempt_record AS a
          WHERE a.sweep_id = t.sweep_id AND a.trial = t.trial AND a.attempt = t.attempts) END AS error,
       t.note
FROM sweep_record AS s JOIN trial_record AS t ON t.sweep_id = s.id;
