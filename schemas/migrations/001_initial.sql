-- The tables are private and may change with any migration. The views are a promise: they only gain columns.
-- Rows name a trial by (sweep_id, trial), so that a trial's epochs lie together and are appended in order.

CREATE TABLE sweep_record (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE,
  created_at TEXT NOT NULL,
  description TEXT,
  method TEXT,
  metric TEXT,
  goal TEXT,
  summary TEXT,
  planned INTEGER,      -- how many trials the file asks for
  space TEXT,           -- changes whenever the trials' positions must be worked out again
  recipe TEXT,          -- JSON of the settings that make results comparable
  run_id INTEGER        -- the latest run, which alone may write
);

-- One `sweep run` or `sweep resume`.
CREATE TABLE run_record (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  sweep_id INTEGER NOT NULL,
  config TEXT NOT NULL,
  config_path TEXT NOT NULL,
  overrides TEXT NOT NULL,        -- JSON list of KEY=VALUE
  database_folder TEXT NOT NULL,  -- tells later that the project has moved
  log_limit INTEGER NOT NULL,
  token TEXT NOT NULL,            -- in the environment of every process that the run started
  host TEXT NOT NULL,
  pid INTEGER NOT NULL,
  pid_start INTEGER NOT NULL,
  pid_space TEXT NOT NULL,
  started_at TEXT NOT NULL,
  ended_at TEXT
);

CREATE TABLE parameter_name (
  sweep_id INTEGER NOT NULL,
  name TEXT NOT NULL,
  place INTEGER,  -- in the latest file; NULL once it has left the file
  varies INTEGER NOT NULL,
  UNIQUE (sweep_id, name)
);

CREATE TABLE metric_name (
  id INTEGER PRIMARY KEY,
  sweep_id INTEGER NOT NULL,
  name TEXT NOT NULL,
  UNIQUE (sweep_id, name)
);

CREATE TABLE trial_record (
  sweep_id INTEGER NOT NULL,
  trial INTEGER NOT NULL,
  state TEXT NOT NULL,
  reason TEXT,
  position INTEGER,           -- in the latest grid; NULL when the trial is not current
  objective REAL,
  seconds REAL,
  attempts INTEGER NOT NULL DEFAULT 0,
  failures INTEGER NOT NULL DEFAULT 0,   -- retries spent
  numbering INTEGER NOT NULL DEFAULT 0,  -- the trial's own epochs: 0 unnamed, 1 from one, 2 from zero
  seed INTEGER NOT NULL,
  params TEXT NOT NULL,       -- JSON, as the trial was created
  params_with_defaults TEXT,  -- JSON, when the latest file's `default` keys add to it
  PRIMARY KEY (sweep_id, trial)
) WITHOUT ROWID;

CREATE TABLE attempt_record (
  sweep_id INTEGER NOT NULL,
  trial INTEGER NOT NULL,
  attempt INTEGER NOT NULL,
  run_id INTEGER NOT NULL,
  state TEXT NOT NULL,
  reason TEXT,
  pid INTEGER,
  started_at TEXT NOT NULL,
  seconds REAL,
  exit_code INTEGER,
  signal INTEGER,
  cpu_seconds REAL,
  peak_rss_bytes INTEGER,
  command TEXT,  -- JSON list
  cwd TEXT,
  git_commit TEXT,
  script_hash TEXT,
  gpus TEXT,
  detail TEXT,
  error_tail TEXT,
  PRIMARY KEY (sweep_id, trial, attempt)
) WITHOUT ROWID;

CREATE TABLE epoch_record (
  sweep_id INTEGER NOT NULL,
  trial INTEGER NOT NULL,
  epoch INTEGER NOT NULL,
  attempt INTEGER NOT NULL,
  seconds REAL,
  PRIMARY KEY (sweep_id, trial, epoch)
) WITHOUT ROWID;

CREATE TABLE metric_record (
  sweep_id INTEGER NOT NULL,
  trial INTEGER NOT NULL,
  epoch INTEGER NOT NULL,
  name_id INTEGER NOT NULL,
  value REAL,  -- NULL is NaN
  PRIMARY KEY (sweep_id, trial, epoch, name_id)
) WITHOUT ROWID;

CREATE VIEW sweeps AS
SELECT s.name AS sweep, s.method, s.metric, s.goal, s.created_at, r.config, r.overrides, s.description
FROM sweep_record AS s JOIN run_record AS r ON r.id = s.run_id;

CREATE VIEW trials AS
SELECT s.name AS sweep, t.trial, t.state, t.reason, coalesce(t.params_with_defaults, t.params) AS params, t.objective,
       (SELECT coalesce(max(e.epoch), 0) FROM epoch_record AS e WHERE e.sweep_id = t.sweep_id AND e.trial = t.trial) AS epochs,
       t.seconds, t.attempts, t.position IS NOT NULL AS current, t.seed AS trial_seed
FROM sweep_record AS s JOIN trial_record AS t ON t.sweep_id = s.id;

CREATE VIEW attempts AS
SELECT s.name AS sweep, a.trial, a.attempt, a.state, a.reason, r.host, a.pid, a.started_at, a.seconds, a.exit_code,
       a.signal, a.cpu_seconds, a.peak_rss_bytes, a.command, a.cwd, a.git_commit, a.script_hash, a.gpus, a.detail,
       a.error_tail
FROM sweep_record AS s JOIN attempt_record AS a ON a.sweep_id = s.id JOIN run_record AS r ON r.id = a.run_id;

CREATE VIEW epochs AS
SELECT s.name AS sweep, e.trial, e.epoch, e.seconds, e.attempt
FROM sweep_record AS s JOIN epoch_record AS e ON e.sweep_id = s.id;

CREATE VIEW metrics AS
SELECT s.name AS sweep, m.trial, m.epoch, n.name, m.value, m.value IS NULL AS is_nan
FROM sweep_record AS s JOIN metric_record AS m ON m.sweep_id = s.id JOIN metric_name AS n ON n.id = m.name_id;
