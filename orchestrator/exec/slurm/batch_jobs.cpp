#include "orchestrator/exec/slurm/batch_jobs.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/exec/remote/mailbox.h"

namespace sweep::slurm {
namespace {

constexpr Seconds kBetweenSubmissions = 0.1;
constexpr Seconds kLongWait = 120;
constexpr int kMostRefusals = 5;

std::string complaint_in(const CommandResult& result) {
  const std::string gist = gist_of(result.output);
  return gist.empty() ? "no answer" : gist;
}

}  // namespace

// The first listings come early, to show a request that can never be met.
Seconds BatchJobs::usual_interval() const {
  return std::min(poll_, std::max(2.0, node_.now() - began_));
}

void BatchJobs::submit(const std::string& key) {
  jobs_[key] = {};
  unsubmitted_.push_back(key);
  if (!submission_) submit_next();
}

void BatchJobs::submit_next() {
  submission_.reset();
  if (unsubmitted_.empty()) return;
  const std::string key = being_submitted_.emplace(std::move(unsubmitted_.front()));
  unsubmitted_.pop_front();
  submission_ = node_.run(commands_.sbatch(key), [this, key](const CommandResult& result) {
    being_submitted_.reset();
    on_submission(key, result);
    submission_ =
        node_.after(failed_submissions_ == 0 ? kBetweenSubmissions : back_off(failed_submissions_, poll_),
                    [this] { submit_next(); });
    if (on_closed_) poll_within(0);
  });
}

void BatchJobs::on_submission(const std::string& key, const CommandResult& result) {
  using enum Submission::Outcome;
  const auto [outcome, id] = read_submission(result);
  const auto job = jobs_.find(key);
  if (outcome == kAccepted) {
    has_any_been_accepted_ = true;
    if (std::isinf(polled_at_)) polled_at_ = node_.now();
    failed_submissions_ = refusals_ = 0;
    poll_within(usual_interval());
    if (job == jobs_.end() || job->second.has_started) return;
    job->second = {id, node_.now()};
    return listener_.on_job(key, id);
  }
  ++failed_submissions_;
  if (job == jobs_.end()) return;
  // What has worked for hours deserves a few more tries.
  if (outcome == kRefused && (!has_any_been_accepted_ || ++refusals_ >= kMostRefusals) &&
      !has_work_at_stake()) {
    jobs_.erase(job);
    return listener_.on_refusal(fmt::format("{}\n{}", complaint_in(result), commands_.mend_for_request()));
  }
  const std::string complaint = complaint_in(result);
  if (outcome == kOverLimit ? reasons_told_.insert(complaint).second : failed_submissions_ == 1)
    listener_.on_notice(fmt::format("Slurm takes no job for now, so submissions pause: {}", complaint));
  outcome == kOverLimit ? unsubmitted_.push_front(key) : find(key);
}

// A refusal ends the run, so it waits until no trial would be cut short.
bool BatchJobs::has_work_at_stake() const {
  return std::ranges::any_of(jobs_, [](const auto& each) {
    return each.second.has_started || (each.second.is_adopted && each.second.id.empty());
  });
}

void BatchJobs::adopt(const std::string& key) {
  jobs_[key].is_adopted = true;
  find(key);
}

void BatchJobs::find(const std::string& key) {
  jobs_[key].known_since = node_.now();
  hurry();
}

void BatchJobs::note_start(const std::string& key, const std::string& job) {
  const auto found = jobs_.find(key);
  if (found == jobs_.end()) return;
  has_any_started_ = has_any_started_ || !found->second.is_adopted;
  found->second = {job, node_.now(), true};
}

void BatchJobs::cancel(const std::string& key) {
  if (jobs_.erase(key) == 0 || std::erase(unsubmitted_, key) > 0) return;
  cancelled_.insert(key);
  hurry();
}

void BatchJobs::close(std::function<void()> callback) {
  on_closed_ = std::move(callback);
  poll_timer_.reset();
  next_poll_at_ = HUGE_VAL;
  failed_polls_ = 0;
  if (!being_submitted_) poll_within(0);
}

void BatchJobs::let_go() {
  submission_ = poll_timer_ = poll_call_ = nullptr;
}

void BatchJobs::hurry() {
  is_hurried_ = true;
  poll_within(std::min(poll_, kShortestPoll));
}

// Counted from the last poll. One that is under way plans the next as it ends.
void BatchJobs::poll_within(Seconds interval) {
  const Seconds due =
      polled_at_ + std::max(interval, failed_polls_ == 0 ? 0 : back_off(failed_polls_, poll_));
  if (poll_call_ || due >= next_poll_at_) return;
  next_poll_at_ = due;
  poll_timer_ = node_.after(std::max(0.0, due - node_.now()), [this] { poll(); });
}

void BatchJobs::poll() {
  next_poll_at_ = HUGE_VAL;
  is_last_poll_ = on_closed_ && !being_submitted_;
  if (is_last_poll_ && cancelled_.empty() && !is_hurried_) return after_poll(std::nullopt);
  is_hurried_ = false;
  polled_at_ = node_.now();
  // A job that is being submitted may not show yet.
  const std::set<std::string> settled = being_submitted_ ? std::set<std::string>() : cancelled_;
  poll_call_ = node_.run(Commands::squeue(), [this, settled](const CommandResult& result) {
    if (result.code != 0) return after_poll(complaint_in(result));
    on_listing(result, settled);
  });
}

void BatchJobs::on_listing(const CommandResult& result, const std::set<std::string>& cancelled_before) {
  std::map<std::string, std::vector<ListedJob>> by_key;
  for (ListedJob& job : read_listing(result.output, commands_.name_start()))
    by_key[job.key].push_back(std::move(job));
  std::vector<std::string> keys;
  for (const auto& [key, job] : jobs_) keys.push_back(key);
  for (const std::string& key : keys) {
    if (jobs_.contains(key) && jobs_[key].known_since <= polled_at_) check(key, by_key[key]);
  }

  std::vector<std::string> unwanted;
  for (const auto& [key, listed] : by_key) {
    for (const ListedJob& job : listed) {
      if (is_unwanted(job)) unwanted.push_back(job.id);
    }
  }
  const auto finish = [this, cancelled_before](const CommandResult& scancel) {
    // It also complains of a job that has just ended.
    if (is_unanswered(scancel)) return after_poll(complaint_in(scancel));
    std::erase_if(cancelled_, [&](const std::string& key) { return cancelled_before.contains(key); });
    after_poll(std::nullopt);
  };
  if (unwanted.empty()) return finish({.code = 0});
  poll_call_ = node_.run(Commands::scancel(unwanted), finish);
}

void BatchJobs::check(const std::string& key, const std::vector<ListedJob>& listed) {
  Job& job = jobs_[key];
  auto ours = std::ranges::find(listed, job.id, &ListedJob::id);
  if (job.id.empty()) {
    if (listed.empty()) {
      jobs_.erase(key);
      return listener_.on_no_job(key);
    }
    ours = std::ranges::min_element(listed, {}, &ListedJob::is_over);
    listener_.on_job(key, job.id = ours->id);
  }
  const bool was_requeued = ours != listed.end() && ours->is_waiting() && job.has_started;
  if (ours != listed.end() && !job.has_started) check_reason(*ours);
  if (ours != listed.end() && !ours->is_over() && !was_requeued) return;

  JobEnd end{.words = gist_of(try_read_file(Mailbox(commands_.folder(), key).output()).value_or(""))};
  if (ours != listed.end())
    end.state =
        was_requeued ? "REQUEUED" : ours->state + (ours->state == "FAILED" ? " (" + ours->reason + ")" : "");
  jobs_.erase(key);
  listener_.on_job_end(key, end);
}

void BatchJobs::check_reason(const ListedJob& job) {
  if (job.is_hopeless() && !has_any_started_ && !has_work_at_stake()) {
    listener_.on_refusal(fmt::format("Slurm will never start job {}, for the reason {}.\n{}", job.id,
                                     job.reason, commands_.mend_for_request()));
  } else if (!reasons_told_.contains(job.reason) && deserves_a_word(job)) {
    reasons_told_.insert(job.reason);
    listener_.on_notice(fmt::format(
        "Job {} waits, for the reason {}.{}", job.id, job.reason,
        job.waits_for_its_turn() ? fmt::format(" `squeue --start -j {}` gives Slurm's estimate.", job.id)
                                 : ""));
  }
}

// Queueing is no news, unless it is all that happens.
bool BatchJobs::deserves_a_word(const ListedJob& job) const {
  if (!job.is_waiting() || job.has_passing_reason()) return false;
  return !job.waits_for_its_turn() ||
         (node_.now() - jobs_.at(job.key).known_since >= kLongWait &&
          std::ranges::none_of(jobs_, [](const auto& each) { return each.second.has_started; }));
}

// A running job that nobody follows ends by itself, since its order is spent or its mailbox says so.
bool BatchJobs::is_unwanted(const ListedJob& job) const {
  if (job.is_over()) return false;
  const auto followed = jobs_.find(job.key);
  if (followed == jobs_.end()) return job.is_waiting() || cancelled_.contains(job.key);
  return job.is_waiting() && !followed->second.id.empty() && followed->second.id != job.id;
}

void BatchJobs::after_poll(const std::optional<std::string>& trouble) {
  poll_call_.reset();
  if (is_last_poll_) {
    if (trouble) {
      listener_.on_notice(
          fmt::format("Jobs named {}* may be left with Slurm, though they will run nothing: {}",
                      commands_.name_start(), *trouble));
    }
    return std::exchange(on_closed_, {})();
  }
  if (trouble && failed_polls_ == 0)
    listener_.on_notice(
        fmt::format("Slurm does not answer. Its jobs go on, and we keep asking: {}", *trouble));
  if (!trouble && failed_polls_ > 0) listener_.on_notice("Slurm answers again.");
  failed_polls_ = trouble && !on_closed_ ? failed_polls_ + 1 : 0;
  is_hurried_ = is_hurried_ || trouble || !cancelled_.empty();
  if (on_closed_ && being_submitted_) return;
  if (on_closed_ || is_hurried_) return poll_within(on_closed_ ? 0 : std::min(poll_, kShortestPoll));
  if (!jobs_.empty()) poll_within(usual_interval());
}

}  // namespace sweep::slurm
