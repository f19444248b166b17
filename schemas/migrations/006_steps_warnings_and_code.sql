-- Tells whether a write-ahead log belongs to the file beside it; store/log_stamp.h has the rule.
-- The count starts at a random number, so that another database's log does not fit either.

CREATE TABLE log_stamp (
  merged INTEGER NOT NULL,  -- the main file's `latest` is at least this
  latest INTEGER NOT NULL
);
INSERT INTO log_stamp VALUES (0, 1 + abs(random() / 4));

-- Where a trial's own count of epochs started over. Its first fold has no row.
CREATE TABLE fold_record (
  sweep_id INTEGER NOT NULL,
  trial INTEGER NOT NULL,
  first_epoch INTEGER NOT NULL,
  PRIMARY KEY (sweep_id, trial, first_epoch)
) WITHOUT ROWID;

ALTER TABLE sweep_record ADD COLUMN averages_folds INTEGER NOT NULL DEFAULT 0;

-- The numbers are those of `MetricSource`.
CREATE TABLE source_name (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
INSERT INTO source_name VALUES (0, 'output'), (1, 'file'), (10, 'wandb'), (11, 'tensorboard'), (12, 'mlflow'),
  (20, 'keras'), (21, 'lightning'), (22, 'transformers'), (100, 'line');

ALTER TABLE metric_record ADD COLUMN source INTEGER;  -- NULL for what an earlier release stored
ALTER TABLE trial_record ADD COLUMN logs_from_zero INTEGER NOT NULL DEFAULT 0;
ALTER TABLE trial_record ADD COLUMN best_step INTEGER;  -- NULL unless it is scored by step

-- Why a trial's result may not be what the user means.
CREATE TABLE warning_record (
  sweep_id INTEGER NOT NULL,
  trial INTEGER NOT NULL,
  text TEXT NOT NULL,
  subject INTEGER NOT NULL,  -- a `WarningSubject`
  PRIMARY KEY (sweep_id, trial, text)
) WITHOUT ROWID;

-- The name comes before the step in the key, so that one curve can be read without the others.
CREATE TABLE step_record (
  sweep_id INTEGER NOT NULL,
  trial INTEGER NOT NULL,
  name_id INTEGER NOT NULL,
  step INTEGER NOT NULL,
  value REAL,  -- NULL is NaN
  seconds REAL,
  source INTEGER NOT NULL,
  epoch INTEGER NOT NULL,  -- the one in progress, or 0
  PRIMARY KEY (sweep_id, trial, name_id, step)
) WITHOUT ROWID;

-- Like usage_record, for windows of steps. The three columns named after epochs hold steps.
CREATE TABLE window_record (
  sweep_id INTEGER NOT NULL,
  trial INTEGER NOT NULL,
  first_epoch INTEGER NOT NULL,
  last_epoch INTEGER NOT NULL,
  epochs INTEGER NOT NULL,
  ended REAL NOT NULL,
  other_processes TEXT,
  gpu_other_processes TEXT,
  measured_seconds NUMERIC, cpu_seconds NUMERIC, run_queue_seconds NUMERIC, time_slices NUMERIC,
  rss_bytes NUMERIC, anon_bytes NUMERIC,
  minor_faults NUMERIC, major_faults NUMERIC, read_bytes NUMERIC, write_bytes NUMERIC, threads NUMERIC, cpus NUMERIC,
  sibling_cpu_seconds NUMERIC, other_cpu_seconds NUMERIC, steal_seconds NUMERIC, quota_throttled_seconds NUMERIC,
  cpu_pressure_seconds NUMERIC, memory_pressure_seconds NUMERIC, io_pressure_seconds NUMERIC, swap_in_bytes NUMERIC,
  swap_out_bytes NUMERIC, cpu_mhz NUMERIC, thermal_events NUMERIC, on_mains NUMERIC, power_saving NUMERIC,
  gpus_asked NUMERIC, gpu_memory_bytes NUMERIC, gpu_held_bytes NUMERIC, gpu_use NUMERIC, gpu_mhz NUMERIC,
  gpu_watts NUMERIC, gpu_celsius NUMERIC, gpu_throttle_reasons NUMERIC, gpu_throttled NUMERIC, gpu_own_count NUMERIC,
  gpu_other_count NUMERIC,
  PRIMARY KEY (sweep_id, trial, first_epoch)
) WITHOUT ROWID;

DROP VIEW metrics;
CREATE VIEW metrics AS
SELECT s.name AS sweep, m.trial, m.epoch, n.name, m.value, m.value IS NULL AS is_nan,
       (SELECT name FROM source_name WHERE id = m.source) AS source
FROM sweep_record AS s JOIN metric_record AS m ON m.sweep_id = s.id JOIN metric_name AS n ON n.id = m.name_id;

CREATE VIEW steps AS
SELECT s.name AS sweep, m.trial, m.step, n.name, m.value, m.value IS NULL AS is_nan, m.seconds,
       (SELECT name FROM source_name WHERE id = m.source) AS source
FROM sweep_record AS s JOIN step_record AS m ON m.sweep_id = s.id JOIN metric_name AS n ON n.id = m.name_id;

-- The files that attempts ran, as a JSON object of their hashes by path. Attempts with the same code share a row.
CREATE TABLE code_record (
  id INTEGER PRIMARY KEY,
  sweep_id INTEGER NOT NULL,
  hashes TEXT NOT NULL
);
ALTER TABLE attempt_record ADD COLUMN code_id INTEGER;

ALTER TABLE run_record ADD COLUMN git_diff TEXT;
ALTER TABLE run_record ADD COLUMN snapshot TEXT;          -- its path from the sweep's folder
ALTER TABLE run_record ADD COLUMN snapshot_workdir TEXT;  -- see `Snapshot::workdir`

ALTER TABLE parameter_name ADD COLUMN choices INTEGER;  -- how many values it has; NULL if that is not known
ALTER TABLE parameter_name ADD COLUMN is_computed INTEGER NOT NULL DEFAULT 0;

DROP VIEW attempts;
CREATE VIEW attempts AS
SELECT s.name AS sweep, a.trial, a.attempt, a.state, a.reason,
       CASE WHEN a.queued_at IS NULL THEN r.host ELSE a.node END AS host, a.pid, a.started_at, a.seconds, a.exit_code,
       a.signal, a.cpu_seconds, a.peak_rss_bytes, a.command, a.cwd, a.git_commit, a.script_hash, a.gpus, a.detail,
       a.error_tail, a.startup_seconds, a.warm, a.queued_at, a.slurm_job, a.run_id AS run,
       (SELECT hashes FROM code_record WHERE id = a.code_id) AS code_hashes
FROM sweep_record AS s JOIN attempt_record AS a ON a.sweep_id = s.id JOIN run_record AS r ON r.id = a.run_id;

CREATE VIEW runs AS
SELECT s.name AS sweep, r.id AS run, r.host, r.started_at, r.ended_at, r.snapshot, r.git_diff
FROM sweep_record AS s JOIN run_record AS r ON r.sweep_id = s.id;
