#include "worker/support.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <csignal>
#include <fstream>
#include <sstream>
#include <utility>

#include "worker/base/error.h"
#include "worker/base/random.h"

namespace worker::test {
namespace {

namespace fs = std::filesystem;

void require(bool succeeded, const char* what) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), what);
}

std::vector<char*> pointers(Words& words) {
  std::vector<char*> list;
  for (std::string& word : words) list.push_back(word.data());
  list.push_back(nullptr);
  return list;
}

}  // namespace

Words operator+(Words left, const Words& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

testing::AssertionResult contains(const std::string& text, const std::string& part) {
  const bool found = text.find(part) != std::string::npos;
  return testing::AssertionResult(found)
         << "<" << part << (found ? "> is in <" : "> is not in <") << text << ">";
}

std::string error_message(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string read_file(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

std::string gzip(const std::string& bytes) {
  const TempFolder folder;
  const fs::path path = folder.path() / "packed";
  gzFile file = gzopen(path.c_str(), "wb");
  gzwrite(file, bytes.data(), static_cast<unsigned>(bytes.size()));
  require(gzclose(file) == Z_OK, "gzip");
  return read_file(path);
}

std::string flowers_csv(int rows) {
  const Words colours{"red", "blé", "dark green"};
  const Words species{"virginica", "setosa", "薔薇"};
  RandomStream random(1, StreamId::kRows);
  std::string text = "width,colour,height,species,price\n";
  for (int row = 0; row < rows; ++row) {
    const double width = row % 3 + random.normal() / 2;
    const std::size_t colour = random.next() % colours.size();
    text += fmt::format("{:.2f},{},{:.1f},{},{:.2f}\n", width, colours[colour], 1000 + 50 * random.normal(),
                        species[row % 3], 50'000 + 1000 * (width + static_cast<double>(colour)));
  }
  return text;
}

TempFolder::TempFolder() {
  std::string pattern = fs::temp_directory_path() / "worker-test-XXXXXX";
  require(::mkdtemp(pattern.data()) != nullptr, "mkdtemp");
  path_ = pattern;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempFolder::write(const std::string& name, const std::string& bytes) const {
  fs::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return path_ / name;
}

std::vector<fs::path> TempFolder::files_ending(const std::string& suffix) const {
  std::vector<fs::path> found;
  for (const fs::path& file : fs::recursive_directory_iterator(path_)) {
    if (file.string().ends_with(suffix)) found.push_back(file);
  }
  return found;
}

Words ProcessResult::untimed_lines() const {
  Words untimed = lines;
  for (std::string& line : untimed) {
    const std::size_t start = line.find("\"seconds\"");
    line.erase(start, line.find("\"loss\"") - start);
  }
  return untimed;
}

double ProcessResult::last(const std::string& metric) const {
  const std::string& line = lines.at(lines.size() - 1);
  const std::string key = '"' + metric + "\": ";
  return std::stod(line.substr(line.find(key)).substr(key.size()));
}

Process::Process(const Words& command, const TempFolder& folder, const Words& variables) {
  std::array<int, 2> pipe{};
  require(::pipe2(pipe.data(), O_CLOEXEC) == 0 && ::fcntl(pipe[0], F_SETPIPE_SZ, 1) > 0, "pipe");
  output_ = pipe[0];

  Words arguments = command;
  Words environment = variables + Words{"SWEEP_CACHE_DIR=" + (folder.path() / "cache").string()};
  for (const char* name : {"PATH", "LD_LIBRARY_PATH", "XDG_DATA_DIRS", "ASAN_OPTIONS", "UBSAN_OPTIONS"}) {
    if (const char* value = std::getenv(name)) environment.push_back(fmt::format("{}={}", name, value));
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.path().c_str());
  posix_spawn_file_actions_adddup2(&actions, pipe[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, scratch_.write("errors", "").c_str(), O_WRONLY,
                                   0);
  errno = posix_spawnp(&pid_, arguments[0].c_str(), &actions, nullptr, pointers(arguments).data(),
                       pointers(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  ::close(pipe[1]);
  require(pid_ > 0, "posix_spawn");
}

Process::~Process() {
  if (pid_ > 0) {
    send(SIGKILL);
    ::waitpid(pid_, nullptr, 0);
  }
  ::close(output_);
}

bool Process::read_line() {
  std::string line;
  for (char letter = 0; ::read(output_, &letter, 1) == 1; line += letter) {
    if (letter == '\n') {
      lines_.push_back(line);
      return true;
    }
  }
  EXPECT_EQ(line, "") << "the output ends inside a line";
  return false;
}

void Process::send(int signal) const {
  if (pid_ > 0) ::kill(pid_, signal);
}

ProcessResult Process::finish() {
  while (read_line()) {
  }
  int status = 0;
  require(::waitpid(std::exchange(pid_, -1), &status, 0) > 0, "waitpid");
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), lines_,
          read_file(scratch_.path() / "errors")};
}

Words worker_command(const Words& flags) {
  return Words{WORKER_PROGRAM} + flags;
}

ProcessResult run_worker(const Words& flags, const TempFolder& folder, const Words& variables) {
  return Process(worker_command(flags), folder, variables).finish();
}

}  // namespace worker::test
