#pragma once

#include <memory>
#include <string>
#include <vector>

#include "orchestrator/base/file.h"
#include "orchestrator/model/value.h"

namespace sweep {

// The parsed text of a sweep's `config_file`. A setting's name is its keys, or indices in lists, joined by
// dots.
class ConfigDocument {
 public:
  virtual ~ConfigDocument() = default;

  virtual const std::vector<std::string>& names() const = 0;
  // Why the setting cannot take this value; empty if it can.
  virtual std::string problem_with(const Field& /*setting*/) const { return ""; }
  // The file's text, with the settings of these names replaced. Other names are ignored.
  virtual std::string text_with(const Fields& settings) const = 0;
};

struct ConfigFile {
  fs::path path;  // absolute
  std::string text;
  std::shared_ptr<const ConfigDocument> document;
};

}  // namespace sweep
