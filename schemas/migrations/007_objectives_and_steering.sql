ALTER TABLE sweep_record ADD COLUMN other_objectives TEXT;  -- JSON list of {name, goal}
ALTER TABLE sweep_record ADD COLUMN constraints TEXT;       -- JSON list of SQL
ALTER TABLE sweep_record ADD COLUMN time_budget REAL;
ALTER TABLE sweep_record ADD COLUMN range_ends TEXT;        -- JSON list; see `RangeEnd`
ALTER TABLE sweep_record ADD COLUMN is_replication INTEGER NOT NULL DEFAULT 0;

ALTER TABLE run_record ADD COLUMN seconds REAL;  -- how long it ran; counted only under `time_budget`

-- NULL unless the sweep has constraints and the trial a final result. From now on, `position` is negative for a
-- point that the user asked for outside the space.
ALTER TABLE trial_record ADD COLUMN feasible INTEGER;

-- JSON of the units that it printed after the figures that the sweep file names. NULL if it printed no such figure.
ALTER TABLE trial_record ADD COLUMN units TEXT;

-- The points of `sweep add`.
CREATE TABLE added_point (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  sweep_id INTEGER NOT NULL,
  given TEXT NOT NULL,   -- JSON of the values that the user gave, by dotted name
  params TEXT NOT NULL,  -- JSON of the whole point
  position INTEGER       -- as in trial_record; NULL while it does not fit the space
);

DROP VIEW trials;
CREATE VIEW trials AS
SELECT s.name AS sweep, t.trial, t.state, t.reason, coalesce(t.params_with_defaults, t.params) AS params, t.objective,
       (SELECT coalesce(max(e.epoch), 0) FROM epoch_record AS e WHERE e.sweep_id = t.sweep_id AND e.trial = t.trial) AS epochs,
       t.seconds, t.attempts, t.position IS NOT NULL AS current, t.seed AS trial_seed, t.repeat AS trial_repeat,
       coalesce(t.feasible, CASE t.state WHEN 'completed' THEN 1 END) AS feasible
FROM sweep_record AS s JOIN trial_record AS t ON t.sweep_id = s.id;
