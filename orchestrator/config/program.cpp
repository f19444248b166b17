#include "orchestrator/config/program.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/config/hydra.h"
#include "orchestrator/config/macros.h"
#include "orchestrator/config/notebook.h"

namespace sweep {
namespace {

constexpr std::string_view kWorker = "sweep-worker";
constexpr std::string_view kProgramMacro = "${program}";

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_executable(const fs::path& path) {
  return is_file(path) && ::access(path.c_str(), X_OK) == 0;
}

bool looks_like_script(const std::string& word) {
  static const std::set<std::string> kEndings = {".py", ".sh", ".bash", ".R",  ".r",
                                                 ".jl", ".js", ".lua",  ".pl", ".rb"};
  return !word.starts_with('-') && word.find_first_of(" =\n") == std::string::npos &&
         kEndings.contains(fs::path(word).extension());
}

class ProgramFinder {
 public:
  explicit ProgramFinder(const SweepSpec& spec) : spec_(spec) {
    const auto path = spec.env.find("PATH");
    const auto empty = [] { return std::string(); };
    search_path_ =
        path == spec.env.end()
            ? environment_variable("PATH").value_or("/usr/bin:/bin")
            : expand_word(path->second, {.workdir = spec.workdir, .port = empty, .args_json_file = empty});
  }

  Program find() {
    const bool only_python = !on_path("python3") && on_path("python");
    program_ = {
        .path = spec_.program, .interpreter = only_python ? "python" : "python3", .command = spec_.command};
    std::vector<std::string>& words = program_.command;
    const auto names_program = [](const std::string& word) {
      return word.find(kProgramMacro) != std::string::npos;
    };
    if (spec_.program.empty() && std::ranges::any_of(words, names_program)) {
      program_.problem = "no program is named; add 'program: train.py', or a 'command' that names one";
      program_.path = kProgramMacro;
      return program_;
    }
    auto word = words.begin();
    if (*word == "${env}" && words.size() > 1) {
      word = std::find_if(word + 1, words.end() - 1,
                          [](const std::string& w) { return w.find('=') == std::string::npos; });
    }
    resolve_executable(text_of(*word));
    if (const auto notebook = spec_.source.is_watched ? std::nullopt : find_notebook_word(spec_)) {
      program_.runs_notebook = true;
      program_.python_script_word = notebook;
      program_.script.reset();
      resolve_script(text_of(words[*notebook]), true);
      set_problem(problem_with_notebook());
      return program_;
    }
    // A later word is the script only when it follows the interpreter, or when 'program' says so.
    const bool runs_script = looks_like_script(text_of(*word));
    for (auto next = word + 1; next != words.end() && !runs_script; ++next) {
      if (*next == kProgramMacro || looks_like_script(*next)) {
        const bool is_required = next == word + 1 && (*word == "${interpreter}" || is_interpreter(*word));
        if (text_of(*next).ends_with(".py")) program_.python_script_word = next - words.begin();
        resolve_script(text_of(*next), is_required);
        break;
      }
    }
    return program_;
  }

 private:
  static bool is_interpreter(const fs::path& executable) {
    const std::string name = executable.filename();
    return name.starts_with("python") || name == "sh" || name == "bash" || name == "Rscript" ||
           name == "julia";
  }

  std::optional<fs::path> on_path(const std::string& name) const {
    return find_executable(name, search_path_, spec_.workdir);
  }

  std::string& text_of(std::string& word) {
    return word == kProgramMacro ? program_.path : word == "${interpreter}" ? program_.interpreter : word;
  }

  // Only the first problem is kept.
  void set_problem(std::string problem) {
    if (program_.problem.empty()) program_.problem = std::move(problem);
  }

  std::string problem_with_notebook() const {
    if (!program_.script) return "a notebook is read before trials start, so its name cannot have a macro";
    const std::string name = printable(program_.script->lexically_proximate(spec_.workdir).string());
    // Otherwise a notebook that sweeps itself would never end.
    if (is_notebook(environment_variable("SWEEP_INJECTED_SCRIPT").value_or(""))) {
      return fmt::format(
          "a trial of a notebook cannot start a sweep of {}; tag the cell that does so skip-execution", name);
    }
    const std::string problem = read_notebook(spec_.frozen(*program_.script)).problem;
    return problem.empty() ? "" : name + problem;
  }

  // Python is given a frozen script's own path, and our hooks make it read the copy.
  void use_script(std::string& word, const fs::path& path) {
    program_.script = path;
    if (!program_.is_python() && spec_.frozen(path) != path) {
      word = spec_.frozen(path);
    } else if (spec_.starts_in_trial_folder) {
      word = path;
    }
  }

  void resolve_executable(std::string& word) {
    if (!macros_in(word).empty() || word.starts_with('-')) return;  // known only when a trial starts
    const fs::path bundled_worker = own_executable().parent_path() / kWorker;
    const fs::path local = (spec_.workdir / word).lexically_normal();
    const bool is_bare = word.find('/') == std::string::npos;
    if (word == kWorker && is_executable(bundled_worker)) {
      program_.script = word = bundled_worker;
    } else if (is_executable(spec_.frozen(local))) {
      use_script(is_bare ? word.insert(0, "./") : word, local);
    } else if (const auto found = on_path(word)) {
      program_.script = found;
    } else if (is_file(local) && is_notebook(word)) {
      set_problem("a notebook needs Python before it in 'command', as in: ${interpreter} " + printable(word));
    } else if (is_file(local)) {
      set_problem(fmt::format("{} is not executable; run chmod +x {}, or name its interpreter in 'command'",
                              in_quotes(word), shell_word(local.string())));
    } else {
      const char* hint = word.find('=') != std::string::npos ? "variables go under 'env'"
                         : word.find(' ') != std::string::npos
                             ? "a program with arguments goes under 'command', a word at a time"
                             : "fix the name, or set 'workdir'";
      set_problem(fmt::format("cannot find the program {} in {}{}; {}", in_quotes(word),
                              spec_.workdir.string(), is_bare ? " or on PATH" : "", hint));
    }
  }

  void resolve_script(std::string& word, bool is_required) {
    const fs::path local = (spec_.workdir / word).lexically_normal();
    if (is_file(spec_.frozen(local))) {
      use_script(word, local);
    } else if (is_required && macros_in(word).empty() && !fs::is_directory(local)) {
      set_problem(fmt::format("cannot find the script {} in {}; fix the name, or set 'workdir'",
                              in_quotes(word), spec_.workdir.string()));
    }
  }

  const SweepSpec& spec_;
  std::string search_path_;
  Program program_;
};

}  // namespace

Program find_program(const SweepSpec& spec) {
  Program program = ProgramFinder(spec).find();
  if (!program.script) return program;
  program.script_contents = spec.frozen(*program.script);
  program.uses_hydra = program.script->extension() == ".py" &&
                       uses_hydra(try_read_file(*program.script_contents).value_or(""));
  return program;
}

std::optional<fs::path> find_executable(const std::string& name, const std::string& search_path,
                                        const fs::path& cwd) {
  const bool is_bare = name.find('/') == std::string::npos;
  for (const std::string_view folder : split(is_bare ? std::string_view(search_path) : "", ':')) {
    fs::path candidate = cwd / folder / name;
    if (is_executable(candidate)) return candidate;
  }
  return std::nullopt;
}

}  // namespace sweep
