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
