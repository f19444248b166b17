#pragma once

#include <gmock/gmock.h>

#include <list>
#include <sstream>
#include <string>
#include <vector>

#include "orchestrator/base/environment.h"
#include "orchestrator/model/value.h"
#include "support/files.h"

namespace sweep::test {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

// How a command ended, and what it printed.
struct Result {
  int status = -1;  // as a shell reports it
  std::string out;
  std::string err;
};

// Allows warnings of a slowdown, since tests that run in parallel really do slow one another down.
MATCHER(HasNoWarning, "has no warning, other than of a slowdown") {
  std::istringstream lines(arg);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("arning:") != std::string::npos && line.find(" slower") == std::string::npos) return false;
  }
  return true;
}

// A shell command line running in the background, in a process group of its own. The destructor kills it
// if it is still running.
class Job {
 public:
  Job(const std::string& line, const fs::path& cwd, const Variables& variables);
  ~Job();

  pid_t pid() const { return pid_; }
  void signal(int signal) const;
  std::string out() const { return streams_.read("out"); }
  std::string err() const { return streams_.read("err"); }
  bool has_printed(const std::string& text) const;  // to standard error
  bool has_exited() const;
  bool was_waited_for() const { return has_ended_; }

  // Fails the test if the job does not end, or if a sanitizer reported an error.
  Result wait();

 private:
  TempFolder streams_;
  pid_t pid_;
  bool has_ended_ = false;
};

// The fixture for tests that run the real programs. Each test gets an empty folder to run commands in, with
// the built programs on PATH. Every process that the test started is killed when it ends.
class Project : public ::testing::Test {
 protected:
  Project();
  ~Project() override;

  // Starts a command in the background. The shell execs it, so the job's pid is the command's own.
  Job& start(const std::string& line) {
    return jobs_.emplace_back(wrapped("exec " + line), folder_.path(), variables_);
  }
  // Invalidates the references to jobs that were waited for.
  void forget_ended_jobs() {
    jobs_.remove_if([](const Job& job) { return job.was_waited_for(); });
  }
  // Runs a shell command line to its end.
  Result sh(const std::string& line) { return Job(wrapped(line), folder_.path(), variables_).wait(); }

  // Standard output without its last line break. The command must succeed.
  std::string output_of(const std::string& line);
  // Runs the command with `--format json` and parses its output.
  Value json_of(const std::string& line);

  // Queries the database with the system's sqlite3, so that the answer depends on none of our code.
  std::string sql(const std::string& query);

  // Writes s.yaml and its trial.sh. The script has the first parameter's value in $x, and these functions:
  //   report EPOCH LOSS    prints a metric line
  //   await FILE           returns once the file exists
  // Every start of it adds $x to the file `started`.
  void write_sweep(const std::string& settings, const std::string& script);

  // These wait, as eventually() does, until the file exists or the query returns `expected`.
  [[nodiscard]] bool wait_for_file(const std::string& file);
  [[nodiscard]] bool wait_for_sql(const std::string& query, const std::string& expected);

  // The names of the live processes that this test started, directly or not, other than its jobs.
  std::vector<std::string> survivors() const;

  // These look at the process whose pid is in the file.
  bool is_alive(const std::string& pid_file) const;
  bool is_suspended(const std::string& pid_file) const;

  bool has_user_namespaces() { return sh("unshare --map-root-user --mount --uts true").status == 0; }

  // Puts the database in the folder `disk`. If there are user namespaces, that is a file system of this size,
  // which only later commands can see, and it returns true.
  [[nodiscard]] bool use_small_disk(const std::string& size);
  // From now on, file permissions apply to commands even if they run as root.
  void drop_privileges();

  TempFolder folder_;
  std::string database_ = "sweeps.db";
  Variables variables_;  // added to the environment of every command

 private:
  // Every process that the test starts inherits this variable, which is how they are found.
  std::string marker() const { return "CLEANSWEEP_TEST=" + folder_.path().string(); }

  std::string wrapped(const std::string& line) const;

  std::list<Job> jobs_;
  std::string wrapper_;  // a command prefix
};

// The build's top folder, found from the test program so that both can be copied elsewhere.
fs::path build_folder();

// The path of the SQL that makes a database of this schema version.
std::string old_database_dump(int version);

// Wraps a command line so that it runs under another host name. This needs user namespaces.
std::string on_host(const std::string& host, const std::string& line);
// A command prefix that makes every folder seem to be on the file system with this statfs magic number.
std::string on_file_system(const std::string& magic);

}  // namespace sweep::test
