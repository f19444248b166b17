#include "orchestrator/exec/local/guardian_protocol.h"

#include <fmt/format.h>

namespace sweep::guardian {

// python/sweep_template.py reads this form too.
Words encode(const char* kind, const Job& job) {
  const SpawnRequest& request = job.request;
  Words words = {kind, std::to_string(job.memory_limit), request.executable, request.cwd,
                 std::to_string(request.variables.size())};
  for (const auto& [name, value] : request.variables) words.insert(words.end(), {name, value});
  words.insert(words.end(), request.arguments.begin(), request.arguments.end());
  return words;
}

Job decode_job(const Words& words) {
  Job job{.request = {.executable = words.at(2), .cwd = words.at(3)},
          .memory_limit = std::stoll(words.at(1))};
  auto word = words.begin() + 5;
  for (int left = std::stoi(words.at(4)); left > 0; --left, word += 2)
    job.request.variables[word[0]] = word[1];
  job.request.arguments.assign(word, words.end());
  return job;
}

Words encode(const Ending& ending) {
  const auto flag = [](bool is_set) { return is_set ? "1" : ""; };
  return {kEnded,
          std::to_string(ending.spawned.error),
          flag(ending.spawned.chdir_failed),
          std::to_string(ending.wait_status),
          flag(ending.was_stopped),
          flag(ending.passed_memory_limit),
          flag(ending.machine_ran_out_of_memory),
          flag(ending.handled_sigterm),
          fmt::format("{:.6f}", ending.cpu_seconds),
          std::to_string(ending.peak_bytes),
          std::to_string(ending.minor_faults),
          std::to_string(ending.major_faults),
          std::to_string(ending.read_bytes),
          std::to_string(ending.written_bytes)};
}

Ending decode_ending(const Words& words) {
  return {.spawned = {.error = std::stoi(words.at(1)), .chdir_failed = !words.at(2).empty()},
          .wait_status = std::stoi(words.at(3)),
          .was_stopped = !words.at(4).empty(),
          .passed_memory_limit = !words.at(5).empty(),
          .machine_ran_out_of_memory = !words.at(6).empty(),
          .handled_sigterm = !words.at(7).empty(),
          .cpu_seconds = std::stod(words.at(8)),
          .peak_bytes = std::stoll(words.at(9)),
          .minor_faults = std::stoll(words.at(10)),
          .major_faults = std::stoll(words.at(11)),
          .read_bytes = std::stoll(words.at(12)),
          .written_bytes = std::stoll(words.at(13))};
}

}  // namespace sweep::guardian
