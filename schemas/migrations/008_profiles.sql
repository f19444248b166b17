-- Where Python spent the time of a row of usage_record, or of window_record. model/profile.cpp has the format.
-- It has rowids, because a table without them moves rows of this size to pages of their own.
CREATE TABLE profile_record (
  sweep_id INTEGER NOT NULL,
  trial INTEGER NOT NULL,
  is_by_step INTEGER NOT NULL,
  first_epoch INTEGER NOT NULL,
  last_epoch INTEGER NOT NULL,
  epochs INTEGER NOT NULL,
  profile TEXT NOT NULL,
  UNIQUE (sweep_id, trial, is_by_step, first_epoch)
);

ALTER TABLE sweep_record ADD COLUMN is_watched INTEGER NOT NULL DEFAULT 0;
