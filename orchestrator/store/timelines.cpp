#include "orchestrator/store/timelines.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <future>
#include <unordered_map>

#include "orchestrator/model/json.h"
#include "orchestrator/model/timeline_thinner.h"
#include "orchestrator/store/usage_rows.h"

namespace sweep {

namespace {

using TimelineVisitor = std::function<void(const Timeline&)>;

class TimelineLoader {
 public:
  TimelineLoader(Database& database, std::int64_t sweep_id) : database_(database), sweep_id_(sweep_id) {
    database.each_row("SELECT id, name FROM metric_name WHERE sweep_id = ?1", {sweep_id},
                      [&](const Row& row) { names_[row.integer(0)] = row.text(1); });
    constexpr std::int64_t kMaxValues = 400'000;
    max_epochs_ = std::clamp<std::int64_t>(kMaxValues / (std::ssize(names_) + 1), 400, 20'000);
  }

  void load(std::int64_t first, std::int64_t last, const std::function<void(Timeline&&)>& take) {
    database_.each_row(
        R"(SELECT trial, coalesce(params_with_defaults, params) FROM trial_record
                          WHERE sweep_id = ?1 AND trial BETWEEN ?2 AND ?3 ORDER BY trial)",
        {sweep_id_, first, last}, [&](const Row& trial) {
          Timeline timeline = load_bounded(trial.integer(0));
          timeline.point = parse_json(trial.text(1)).value_or(Value()).fields();
          if (std::ssize(timeline.epochs) <= kMaxEpochsWithWindows) load_windows(timeline);
          if (!timeline.epochs.empty() || !timeline.windows.empty()) take(std::move(timeline));
        });
  }

  void each_part(std::int64_t trial, const std::function<void(Timeline&&)>& take) {
    for (std::int64_t first = 0;;) {
      Timeline part = load_part(trial, first);
      if (part.epochs.empty()) return;
      const bool is_last = std::ssize(part.epochs) < max_epochs_;
      first = part.epochs.back().number + 1;
      take(std::move(part));
      if (is_last) return;
    }
  }

 private:
  void load_windows(Timeline& timeline) {
    static const std::string kSelect =
        fmt::format("SELECT {} FROM window_record WHERE sweep_id = ?1 AND trial = ?2 ORDER BY first_epoch",
                    usage_columns());
    database_.each_row(kSelect, {sweep_id_, timeline.trial},
                       [&](const Row& row) { timeline.windows.push_back({read_usage(row)}); });
  }

  Timeline load_bounded(std::int64_t trial) {
    Timeline start = load_part(trial, 0);
    if (std::ssize(start.epochs) < max_epochs_) return start;
    const std::int64_t count =
        database_
            .value("SELECT count(*) FROM epoch_record WHERE sweep_id = ?1 AND trial = ?2", {sweep_id_, trial})
            .integer()
            .value();
    if (count == max_epochs_) return start;
    start = {};
    TimelineThinner thinner(2 * (count / max_epochs_ + 1));
    each_part(trial, [&](Timeline&& part) { thinner.add(std::move(part)); });
    return std::move(thinner).finish();
  }

  // Three scans, since a join would look up each epoch anew.
  Timeline load_part(std::int64_t trial, std::int64_t first) {
    static const std::string kSelectUsage = fmt::format(
        "SELECT {} FROM usage_record WHERE sweep_id = ?1 AND trial = ?2 AND first_epoch BETWEEN ?3 AND ?4 "
        "ORDER BY first_epoch",
        usage_columns());
    Timeline timeline{trial};
    std::vector<Epoch>& epochs = timeline.epochs;
    database_.each_row(
        R"(SELECT epoch, attempt, seconds FROM epoch_record WHERE sweep_id = ?1 AND trial = ?2 AND epoch >= ?3
           ORDER BY epoch LIMIT ?4)",
        {sweep_id_, trial, first, max_epochs_}, [&](const Row& row) {
          epochs.push_back({row.integer(0), static_cast<int>(row.integer(1)), row.real(2)});
        });
    if (epochs.empty()) return timeline;
    const Database::Arguments key = {sweep_id_, trial, first, epochs.back().number};
    auto epoch = epochs.begin();
    database_.each_row(
        R"(SELECT epoch, name_id, value FROM metric_record WHERE sweep_id = ?1 AND trial = ?2 AND epoch BETWEEN ?3 AND ?4
           ORDER BY epoch)",
        key, [&](const Row& row) {
          const std::int64_t number = row.integer(0);
          while (epoch != epochs.end() && epoch->number < number) ++epoch;
          if (epoch == epochs.end() || epoch->number != number) return;
          if (epoch->metrics.empty() && epoch != epochs.begin())
            epoch->metrics.reserve(epoch[-1].metrics.size());
          epoch->metrics.push_back({names_[row.integer(1)], row.real(2)});
        });
    database_.each_row(kSelectUsage, key, [&](const Row& row) {
      if (timeline.usage.empty())
        timeline.usage.reserve(epochs.size() /
                               static_cast<std::size_t>(std::max<std::int64_t>(1, row.integer(2))));
      timeline.usage.push_back(read_usage(row));
    });
    return timeline;
  }

  Database& database_;
  std::int64_t sweep_id_;
  std::unordered_map<std::int64_t, std::string> names_;
  std::int64_t max_epochs_;
};

// The last trial of each batch.
std::vector<std::int64_t> batch_ends(const SweepReader& reader) {
  constexpr std::int64_t kEpochsInBatch = 3'000;
  std::vector<std::int64_t> ends;
  std::int64_t epochs = kEpochsInBatch;
  reader.database().each_row("SELECT trial, epochs FROM trials WHERE sweep = ?1 ORDER BY trial",
                             {reader.sweep().name}, [&](const Row& row) {
                               if (epochs >= kEpochsInBatch) ends.push_back(epochs = 0);
                               ends.back() = row.integer(0);
                               epochs += row.integer(1);
                             });
  return ends;
}

// Reading takes longer than visiting, so other connections read ahead.
void visit_reading_ahead(const SweepReader& reader, const TimelineVisitor& visit) {
  constexpr std::size_t kConnections = 3;
  const std::vector<std::int64_t> ends = batch_ends(reader);
  std::deque<Database> connections;
  while (connections.size() < kConnections)
    connections.emplace_back(reader.database().path(), Database::Access::kRead, reader.database().host());
  const auto load_batch = [&](std::size_t batch) {
    std::vector<Timeline> timelines;
    TimelineLoader(connections[batch % kConnections], reader.sweep().id)
        .load(batch == 0 ? 0 : ends[batch - 1] + 1, ends[batch],
              [&](Timeline&& each) { timelines.push_back(std::move(each)); });
    return timelines;
  };
  std::array<std::future<std::vector<Timeline>>, kConnections> reads;
  for (std::size_t batch = 0; batch < ends.size() + kConnections; ++batch) {
    auto& read = reads[batch % kConnections];
    const std::vector<Timeline> ready = read.valid() ? read.get() : std::vector<Timeline>();
    if (batch < ends.size()) read = std::async(std::launch::async, load_batch, batch);
    for (const Timeline& timeline : ready) visit(timeline);
  }
}

}  // namespace

void each_timeline(const SweepReader& reader, const TimelineVisitor& visit, std::int64_t first,
                   std::int64_t last) {
  constexpr std::int64_t kMinEpochsForThreads = 20'000;
  // Without a write-ahead log, a writer that waits for our first connection would lock out the others.
  if (first == 0 && last == INT64_MAX && reader.database().allows_parallel_reads() &&
      has_more_epochs_than(reader, kMinEpochsForThreads))
    return visit_reading_ahead(reader, visit);
  TimelineLoader(reader.database(), reader.sweep().id).load(first, last, visit);
}

void each_timeline_part(const SweepReader& reader, std::int64_t trial, const TimelineVisitor& visit) {
  TimelineLoader(reader.database(), reader.sweep().id).each_part(trial, visit);
}

Timeline load_timeline(const SweepReader& reader, std::int64_t trial) {
  Timeline found{trial};
  each_timeline(
      reader, [&](const Timeline& timeline) { found = timeline; }, trial, trial);
  return found;
}

Timeline load_timed_timeline(const SweepReader& reader, std::int64_t trial) {
  Timeline timeline = load_timeline(reader, trial);
  return timeline_by_step(timeline).value_or(timeline);
}

std::int64_t count_epochs(const SweepReader& reader, std::int64_t trial) {
  return reader.database()
      .value("SELECT count(*) FROM epoch_record WHERE sweep_id = ?1 AND trial = ?2",
             {reader.sweep().id, trial})
      .integer()
      .value();
}

bool has_more_epochs_than(const SweepReader& reader, std::int64_t count) {
  return !reader.database()
              .value(R"(SELECT 1 FROM epoch_record WHERE sweep_id = ?1
                         UNION ALL SELECT 1 FROM window_record WHERE sweep_id = ?1 LIMIT 1 OFFSET ?2)",
                     {reader.sweep().id, count})
              .is_null();
}

std::vector<AttemptSpan> attempt_spans(const SweepReader& reader) {
  std::vector<AttemptSpan> spans;
  reader.database().each_row(
      fmt::format(
          R"(SELECT trial, attempt, {}, (julianday(started_at) - julianday(min(started_at) OVER ())) * 86400,
                            seconds, startup_seconds
                     FROM attempt_record WHERE sweep_id = ?1 ORDER BY started_at, trial)",
          reader.state_sql()),
      {reader.sweep().id}, [&](const Row& row) {
        spans.push_back({row.integer(0), static_cast<int>(row.integer(1)), row.text(2),
                         std::round(row.real(3) * 1000) / 1000, row.real(4), row.real(5)});
      });
  return spans;
}

}  // namespace sweep
