#include "orchestrator/store/failures.h"

#include <algorithm>
#include <map>

#include "orchestrator/model/error_line.h"

namespace sweep {

std::vector<FailureGroup> group_failures(const SweepReader& reader, bool with_outdated, bool with_output) {
  std::vector<FailureGroup> groups;
  std::map<std::string, std::size_t> index_by_key;
  reader.database().each_row(
      R"(SELECT t.trial, printed_error, coalesce(detail, a.reason), a.reason IN ('exit_code', 'signal')
         FROM trial_record AS t CROSS JOIN attempt_record AS a USING (sweep_id, trial)
         WHERE sweep_id = ?1 AND t.state = 'failed' AND attempt = attempts AND (position IS NOT NULL OR ?2)
         ORDER BY t.trial)",
      {reader.sweep().id, with_outdated}, [&](const Row& row) {
        const bool is_printed = with_output && !row.is_null(1);
        const std::string error = row.text(is_printed ? 1 : 2);
        const bool is_exit_status = !is_printed && row.integer(3) != 0;  // there, the number is the error
        const auto [entry, is_new] =
            index_by_key.emplace(is_exit_status ? error : error_group_key(error), groups.size());
        if (is_new) groups.push_back({error});
        groups[entry->second].trials.push_back(row.integer(0));
      });
  std::ranges::stable_sort(groups, std::greater(),
                           [](const FailureGroup& group) { return group.trials.size(); });
  return groups;
}

}  // namespace sweep
