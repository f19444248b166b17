-- What epochs used. A row is one reading, which very short epochs share; model/resources.cpp lists the sensors.

CREATE TABLE usage_record (
  sweep_id INTEGER NOT NULL,
  trial INTEGER NOT NULL,
  first_epoch INTEGER NOT NULL,
  last_epoch INTEGER NOT NULL,
  epochs INTEGER NOT NULL,  -- how many share it
  ended REAL NOT NULL,      -- when the last of them did, in seconds since the attempt began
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

DROP VIEW epochs;
CREATE VIEW epochs AS
SELECT s.name AS sweep, e.trial, e.epoch, e.seconds, e.attempt, u.epochs AS shared_by,
       1.0 * u.measured_seconds / u.epochs AS measured_seconds, 1.0 * u.cpu_seconds / u.epochs AS cpu_seconds,
       1.0 * u.run_queue_seconds / u.epochs AS run_queue_seconds,
       1.0 * u.time_slices / u.epochs AS time_slices, u.rss_bytes, u.anon_bytes,
       1.0 * u.minor_faults / u.epochs AS minor_faults, 1.0 * u.major_faults / u.epochs AS major_faults,
       1.0 * u.read_bytes / u.epochs AS read_bytes, 1.0 * u.write_bytes / u.epochs AS write_bytes, u.threads, u.cpus,
       1.0 * u.sibling_cpu_seconds / u.epochs AS sibling_cpu_seconds,
       1.0 * u.other_cpu_seconds / u.epochs AS other_cpu_seconds, 1.0 * u.steal_seconds / u.epochs AS steal_seconds,
       1.0 * u.quota_throttled_seconds / u.epochs AS quota_throttled_seconds,
       1.0 * u.cpu_pressure_seconds / u.epochs AS cpu_pressure_seconds,
       1.0 * u.memory_pressure_seconds / u.epochs AS memory_pressure_seconds,
       1.0 * u.io_pressure_seconds / u.epochs AS io_pressure_seconds,
       1.0 * u.swap_in_bytes / u.epochs AS swap_in_bytes, 1.0 * u.swap_out_bytes / u.epochs AS swap_out_bytes,
       u.cpu_mhz, 1.0 * u.thermal_events / u.epochs AS thermal_events, u.on_mains, u.power_saving, u.gpus_asked,
       u.gpu_memory_bytes, u.gpu_held_bytes, u.gpu_use, u.gpu_mhz, u.gpu_watts, u.gpu_celsius, u.gpu_throttle_reasons,
       u.gpu_throttled, u.gpu_own_count, u.gpu_other_count, u.other_processes, u.gpu_other_processes
FROM sweep_record AS s JOIN epoch_record AS e ON e.sweep_id = s.id
LEFT JOIN usage_record AS u ON u.sweep_id = e.sweep_id AND u.trial = e.trial AND u.last_epoch >= e.epoch
  AND u.first_epoch = (SELECT max(first_epoch) FROM usage_record
                       WHERE sweep_id = e.sweep_id AND trial = e.trial AND first_epoch <= e.epoch);
