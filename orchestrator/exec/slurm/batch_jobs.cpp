#include "orchestrator/exec/slurm/batch_jobs.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "orchestrator/exec/remote/mailbox.h"

namespace sweep::slurm {
namespace {

constexpr Seconds kLongWait = 120;
constexpr int kMaxRefusals = 5;

}  // namespace

BatchJobs::BatchJobs(LoginNode& node, const Commands& commands, Seconds poll_interval,
                     LauncherListener& listener)
    : node_(node),
      commands_(commands),
      listener_(listener),
      submitter_(node, commands, poll_interval, std::bind_front(&BatchJobs::on_submission, this)),
      poller_(
          node, commands, poll_interval,
          {std::bind_front(&BatchJobs::on_poll_begin, this), std::bind_front(&BatchJobs::on_listing, this),
           std::bind_front(&BatchJobs::on_poll_end, this)}) {}

void BatchJobs::submit(const std::string& key) {
  jobs_[key] = {};
  submitter_.add(key);
}

void BatchJobs::on_submission(const std::string& key, const Submission& submission,
                              const CommandResult& result) {
  const auto job = jobs_.find(key);
  if (submission.outcome != Submission::Outcome::kAccepted) {
    if (job != jobs_.end()) on_failed_submission(key, submission.outcome, error_text(result));
  } else {
    has_any_been_accepted_ = true;
    refusals_in_a_row_ = 0;
    poller_.poll_as_usual();
    if (job != jobs_.end() && !job->second.has_started) {
      job->second = {submission.job, node_.now()};
      listener_.on_job(key, submission.job);
    }
  }
  if (on_closed_) continue_closing();
}

void BatchJobs::on_failed_submission(const std::string& key, Submission::Outcome outcome,
                                     const std::string& error) {
  using enum Submission::Outcome;
  // A refusal ends the run. So a request that has worked before is tried a few more times, and running jobs
  // finish first.
  if (outcome == kRefused && (!has_any_been_accepted_ || ++refusals_in_a_row_ >= kMaxRefusals) &&
      !may_have_running_jobs()) {
    jobs_.erase(key);
    return listener_.on_refusal(fmt::format("{}\n{}", error, commands_.request_hint()));
  }
  // An account that the user may not use has a limit of 0, and no wait would help.
  const auto is_with_slurm = [](const auto& each) {
    return each.second.is_adopted || !each.second.id.empty();
  };
  if (outcome == kOverLimit && !has_any_been_accepted_ && !has_any_been_adopted_ &&
      std::ranges::none_of(jobs_, is_with_slurm)) {
    jobs_.erase(key);
    return listener_.on_refusal(
        fmt::format("{}\nThis sweep has no job with Slurm. So either the account, partition or QOS lets you "
                    "submit none, or your other "
                    "jobs fill its limit. Check 'slurm.account', and `squeue --me`.",
                    error));
  }
  const bool has_no_job = outcome == kOverLimit || outcome == kClosed;
  if (has_no_job ? reported_reasons_.insert(error).second : submitter_.failures_in_a_row() == 1)
    listener_.on_notice(fmt::format("Slurm is not accepting jobs, so submissions pause: {}", error));
  has_no_job ? submitter_.retry(key) : search_for(key);
}

bool BatchJobs::may_have_running_jobs() const {
  return std::ranges::any_of(jobs_, [](const auto& each) {
    return each.second.has_started || (each.second.is_adopted && each.second.id.empty());
  });
}

void BatchJobs::adopt(const std::string& key) {
  jobs_[key].is_adopted = true;
  search_for(key);
}

void BatchJobs::search_for(const std::string& key) {
  jobs_[key].known_since = node_.now();
  poll_soon();
}

void BatchJobs::note_start(const std::string& key, const std::string& job) {
  const auto found = jobs_.find(key);
  if (found == jobs_.end()) return;
  has_any_started_ = has_any_started_ || !found->second.is_adopted;
  found->second = {job, node_.now(), true};
}

void BatchJobs::cancel(const std::string& key) {
  if (jobs_.erase(key) == 0 || submitter_.remove(key)) return;
  to_cancel_.insert(key);
  poll_soon();
}

void BatchJobs::poll_soon() {
  needs_poll_ = true;
  poller_.poll_soon();
}

void BatchJobs::detach() {
  submitter_.stop();
  poller_.stop();
}

void BatchJobs::close(std::function<void()> callback) {
  on_closed_ = std::move(callback);
  continue_closing();
}

// Waits for any call in progress, and then polls once more if a job may be left to cancel.
void BatchJobs::continue_closing() {
  poller_.cancel_planned_poll();
  if (submitter_.is_calling() || poller_.is_polling()) return;
  is_last_poll_ = true;
  if (needs_poll_ || !to_cancel_.empty()) return poller_.poll_now();
  closing_timer_ = node_.after(0, std::exchange(on_closed_, {}));
}

void BatchJobs::on_poll_begin() {
  needs_poll_ = false;
  // A job that is being submitted may not be listed yet.
  being_cancelled_ = submitter_.is_calling() ? std::set<std::string>() : to_cancel_;
}

std::vector<std::string> BatchJobs::on_listing(std::vector<ListedJob> listing) {
  std::map<std::string, std::vector<ListedJob>> by_key;
  for (ListedJob& job : listing) by_key[job.key].push_back(std::move(job));

  // The keys are copied, because the listener may add and remove jobs.
  std::vector<std::string> keys;
  for (const auto& [key, job] : jobs_) keys.push_back(key);
  for (const std::string& key : keys) {
    if (jobs_.contains(key) && jobs_[key].known_since <= poller_.last_began_at()) update(key, by_key[key]);
  }

  std::vector<std::string> unwanted;
  for (const auto& [key, listed] : by_key) {
    for (const ListedJob& job : listed) {
      if (is_unwanted(job)) unwanted.push_back(job.id);
    }
  }
  return unwanted;
}

void BatchJobs::update(const std::string& key, const std::vector<ListedJob>& listed) {
  Job& job = jobs_[key];
  auto ours = std::ranges::find(listed, job.id, &ListedJob::id);
  if (job.id.empty()) {
    if (listed.empty()) {
      jobs_.erase(key);
      return listener_.on_no_job(key);
    }
    ours = std::ranges::min_element(listed, {}, &ListedJob::is_over);
    has_any_been_adopted_ = true;
    listener_.on_job(key, job.id = ours->id);
  }
  const bool was_requeued = ours != listed.end() && ours->is_waiting() && job.has_started;
  if (ours != listed.end() && !job.has_started) explain_wait(*ours);
  if (ours != listed.end() && !ours->is_over() && !was_requeued) return;

  JobEnd end{.output = summarize_output(
                 try_read_file(remote::Mailbox(commands_.folder(), key).output()).value_or(""))};
  if (ours != listed.end())
    end.state =
        was_requeued ? "REQUEUED" : ours->state + (ours->state == "FAILED" ? " (" + ours->reason + ")" : "");
  jobs_.erase(key);
  listener_.on_job_end(key, end);
}

void BatchJobs::explain_wait(const ListedJob& job) {
  if (job.can_never_start() && !has_any_started_ && !may_have_running_jobs()) {
    listener_.on_refusal(fmt::format("Slurm will never start job {}, for the reason {}.\n{}", job.id,
                                     job.reason, commands_.request_hint()));
  } else if (!reported_reasons_.contains(job.reason) && is_wait_worth_reporting(job)) {
    reported_reasons_.insert(job.reason);
    listener_.on_notice(fmt::format(
        "Job {} waits, for the reason {}.{}", job.id, job.reason,
        job.is_ordinary_queueing() ? fmt::format(" `squeue --start -j {}` gives Slurm's estimate.", job.id)
                                   : ""));
  }
}

// Ordinary queueing is reported only if it has lasted long and nothing is running.
bool BatchJobs::is_wait_worth_reporting(const ListedJob& job) const {
  if (!job.is_waiting() || job.has_transient_reason()) return false;
  return !job.is_ordinary_queueing() ||
         (node_.now() - jobs_.at(job.key).known_since >= kLongWait &&
          std::ranges::none_of(jobs_, [](const auto& each) { return each.second.has_started; }));
}

// A running job that we no longer track ends by itself, because its request is taken or its mailbox says to
// stop.
bool BatchJobs::is_unwanted(const ListedJob& job) const {
  if (job.is_over()) return false;
  const auto tracked = jobs_.find(job.key);
  if (tracked == jobs_.end()) return job.is_waiting() || to_cancel_.contains(job.key);
  return job.is_waiting() && !tracked->second.id.empty() && tracked->second.id != job.id;
}

void BatchJobs::on_poll_end(const std::optional<std::string>& error) {
  if (is_last_poll_) {
    if (error)
      listener_.on_notice(
          fmt::format("Jobs named {}* may be left with Slurm, though they will run nothing: {}",
                      commands_.name_prefix(), *error));
    return std::exchange(on_closed_, {})();
  }

  const bool was_unreachable = std::exchange(is_unreachable_, error.has_value());
  if (error && !was_unreachable)
    listener_.on_notice(fmt::format("Slurm does not answer. Its jobs go on, and we keep asking: {}", *error));
  if (!error && was_unreachable) listener_.on_notice("Slurm answers again.");
  if (!error)
    std::erase_if(to_cancel_, [&](const std::string& key) { return being_cancelled_.contains(key); });

  needs_poll_ = needs_poll_ || error || !to_cancel_.empty();
  if (on_closed_) return continue_closing();
  if (needs_poll_) return poller_.poll_soon();
  if (!jobs_.empty()) poller_.poll_as_usual();
}

}  // namespace sweep::slurm
