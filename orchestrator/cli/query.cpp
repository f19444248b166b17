#include "orchestrator/store/query.h"

#include "orchestrator/cli/query_timeout.h"
#include "orchestrator/cli/read_sweep.h"

namespace sweep {
namespace {

class QueryCommand : public Command {
 public:
  Syntax syntax() override {
    return {"query",
            "Run read-only SQL on the views, or on `results` (a row for each trial)",
            {{"SQL", "", "One statement", &sql_}, timeout_.option()},
            "  sweep query 'SELECT units, avg(objective) FROM results WHERE current GROUP BY units'\n"
            "  sweep query 'SELECT trial, \"params.dropout\", \"metrics.loss\" FROM results'\n"
            "  sweep query 'SELECT epoch, seconds FROM epochs WHERE trial = 41' --format json\n\n"
            "The views are sweeps, trials, attempts, epochs and metrics.\nThey hold every sweep.",
            true};
  }

  int run(const CommonOptions& common) override {
    read_sweep(common, [&](const SweepReader& reader) {
      run_query(reader, sql_, *make_table_writer(common.format_or(), stdout), timeout_.limit());
    });
    return kDone;
  }

 private:
  std::string sql_;
  QueryTimeout timeout_;
};

}  // namespace

std::unique_ptr<Command> make_query_command() {
  return std::make_unique<QueryCommand>();
}

}  // namespace sweep
