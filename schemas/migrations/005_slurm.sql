-- An attempt may be a Slurm job, which waits in a queue, runs on another host, and outlives its run.

ALTER TABLE attempt_record ADD COLUMN queued_at TEXT;  -- NULL for a local attempt
ALTER TABLE attempt_record ADD COLUMN node TEXT;
ALTER TABLE attempt_record ADD COLUMN slurm_job TEXT;

CREATE INDEX attempts_with_slurm ON attempt_record (sweep_id)
WHERE queued_at IS NOT NULL AND state IN ('queued', 'running');

DROP VIEW attempts;
CREATE VIEW attempts AS
SELECT s.name AS sweep, a.trial, a.attempt, a.state, a.reason,
       CASE WHEN a.queued_at IS NULL THEN r.host ELSE a.node END AS host, a.pid, a.started_at, a.seconds, a.exit_code,
       a.signal, a.cpu_seconds, a.peak_rss_bytes, a.command, a.cwd, a.git_commit, a.script_hash, a.gpus, a.detail,
       a.error_tail, a.startup_seconds, a.warm, a.queued_at, a.slurm_job
FROM sweep_record AS s JOIN attempt_record AS a ON a.sweep_id = s.id JOIN run_record AS r ON r.id = a.run_id;
