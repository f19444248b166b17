#include <fmt/format.h>

#include "orchestrator/app/this_host.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/base/utf8.h"
#include "orchestrator/cli/read_sweep.h"
#include "orchestrator/store/annotations.h"

namespace sweep {
namespace {

class NoteCommand : public Command {
 public:
  Syntax syntax() override {
    return {"note",
            "Attach a note to a trial, or print the one that it has",
            {{"TRIAL", "", "Its number", &trial_},
             {"TEXT", "", "The note, which replaces an earlier one; '' removes it", &words_}},
            "  sweep note 3 'the one in Table 2'\n"
            "  sweep note 3"};
  }

  int run(const CommonOptions& common) override {
    constexpr std::size_t kMaxBytes = 10'000;
    const std::string text(trim(join(words_, " ")));
    if (text.size() > kMaxBytes || !is_valid_utf8(text))
      throw UsageError(fmt::format("a note is UTF-8 text of at most {} bytes", format_count(kMaxBytes)));
    std::string name;
    Value earlier;
    read_sweep(common, [&](const SweepReader& reader) {
      name = reader.sweep().name;
      earlier = field(reader.trial(trial_), "note");
    });
    if (words_.empty()) {
      if (earlier.is_null()) say(fmt::format("Trial {} has no note.", trial_));
      if (!earlier.is_null()) fmt::print("{}\n", printable_lines(earlier.argument()));
      return kDone;
    }
    Database database = open_database(common.database(), Database::Access::kWrite);
    store_note({database, choose_sweep(database, name)}, trial_, text);
    say(fmt::format(
        "{} the note of trial {}{}", text.empty() ? "Removed" : "Saved", trial_,
        earlier.is_null() || earlier.argument() == text ? "." : ". It was: " + earlier.argument()));
    return kDone;
  }

 private:
  std::int64_t trial_ = 0;
  std::vector<std::string> words_;
};

}  // namespace

std::unique_ptr<Command> make_note_command() {
  return std::make_unique<NoteCommand>();
}

}  // namespace sweep
