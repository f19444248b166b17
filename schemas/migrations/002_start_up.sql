-- Keeps start-up apart from the first epoch, and says which attempts were forked from a template.
-- trial_record.numbering gains 3 and 4: from one and from zero, in ordinary output.

ALTER TABLE attempt_record ADD COLUMN startup_seconds REAL;
ALTER TABLE attempt_record ADD COLUMN warm INTEGER NOT NULL DEFAULT 0;

DROP VIEW attempts;
CREATE VIEW attempts AS
SELECT s.name AS sweep, a.trial, a.attempt, a.state, a.reason, r.host, a.pid, a.started_at, a.seconds, a.exit_code,
       a.signal, a.cpu_seconds, a.peak_rss_bytes, a.command, a.cwd, a.git_commit, a.script_hash, a.gpus, a.detail,
       a.error_tail, a.startup_seconds, a.warm
FROM sweep_record AS s JOIN attempt_record AS a ON a.sweep_id = s.id JOIN run_record AS r ON r.id = a.run_id;

DROP VIEW sweeps;
CREATE VIEW sweeps AS
SELECT s.name AS sweep, s.method, s.metric, s.goal, s.created_at, r.config, r.overrides, s.description,
       r.started_at AS last_run
FROM sweep_record AS s JOIN run_record AS r ON r.id = s.run_id;
