#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "orchestrator/ingest/parsed_line.h"

namespace sweep {

// Parses one format of metric file, as its bytes arrive. The rows do not depend on how the bytes are chunked,
// and a record that is still incomplete gives none.
class RowParser {
 public:
  // `place` is a line number, or the number of a record in a binary file.
  struct Handlers {
    std::function<void(ParsedLine row, std::int64_t place)> on_row;
    std::function<void(const std::string& problem, std::int64_t place)> on_problem;
    // Gets the name of each cell that is neither a number nor a sign of a missing one.
    std::function<void(const std::string& name)> on_text = [](const std::string&) {};
  };

  explicit RowParser(Handlers handlers) : handlers_(std::move(handlers)) {}
  RowParser(const RowParser&) = delete;
  virtual ~RowParser() = default;

  virtual void feed(std::string_view bytes) = 0;
  // Call it if the writer has ended well, so that the last record needs no line break.
  virtual void finish() {}

 protected:
  // Passes on a row of named texts. It accepts the usual names of the epoch and the step.
  void add_row(Fields fields, std::int64_t place) const;

  Handlers handlers_;
};

std::unique_ptr<RowParser> make_csv_parser(RowParser::Handlers handlers);
std::unique_ptr<RowParser> make_json_parser(RowParser::Handlers handlers);
std::unique_ptr<RowParser> make_event_parser(RowParser::Handlers handlers);

}  // namespace sweep
