#pragma once

#include <gmock/gmock.h>

#include <list>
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

struct Result {
  int status = -1;  // as a shell reports it
  std::string out;
  std::string err;
};

// A shell command line running in the background, in a process group of its own.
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
  Result wait();

 private:
  TempFolder streams_;
  pid_t pid_;
  bool has_ended_ = false;
};

// A user's folder, with the real programs on PATH.
class Project : public ::testing::Test {
 protected:
  Project();
  ~Project() override;

  // The job's pid is the first command's.
  Job& start(const std::string& line) {
    return jobs_.emplace_back("exec " + line, folder_.path(), variables_);
  }
  Result sh(const std::string& line) { return Job(line, folder_.path(), variables_).wait(); }

  // Standard output without its last line break. The command must succeed.
  std::string output_of(const std::string& line);
  Value json_of(const std::string& line);

  // Asks Debian's own sqlite3, so that nothing of ours is loaded.
  std::string sql(const std::string& query);

  // Writes s.yaml and its trial.sh. The script has the first parameter's value in $x, and these functions:
  //   report EPOCH LOSS    prints a metric line
  //   await FILE           returns once the file exists
  // Every start of it adds $x to the file `started`.
  void write_sweep(const std::string& settings, const std::string& script);

  [[nodiscard]] bool appears(const std::string& file);
  [[nodiscard]] bool sql_gives(const std::string& query, const std::string& expected);

  // The live processes that this test started, directly or not, other than its jobs.
  std::vector<std::string> survivors() const;
  bool is_alive(const std::string& pid_file) const;
  bool is_suspended(const std::string& pid_file) const;

  bool has_user_namespaces() { return sh("unshare --map-root-user --mount --uts true").status == 0; }

  TempFolder folder_;
  Variables variables_;

 private:
  std::string marker() const { return "CLEANSWEEP_TEST=" + folder_.path().string(); }

  std::list<Job> jobs_;
};

// The build's top folder, found from the test program so that both can be copied elsewhere.
fs::path build_folder();

// The line, to be run under another host name.
std::string on_host(const std::string& host, const std::string& line);
// Words to put before a command, so that every folder seems to be on the file system with this magic number.
std::string on_file_system(const std::string& magic);

}  // namespace sweep::test
