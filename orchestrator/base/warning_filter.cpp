#include "orchestrator/base/warning_filter.h"

namespace sweep {
namespace {

// The text before the first quoted part, and from the colon that follows it, without digits.
std::string kind_of_warning(const std::string& message) {
  const auto open = message.find(" '");
  const auto close = message.rfind("': ");
  std::string kind = message.substr(0, open);
  if (open != std::string::npos)
    kind += message.substr(close != std::string::npos ? close : message.rfind('\''));
  std::erase_if(kind, [](char c) { return c >= '0' && c <= '9'; });
  return kind;
}

}  // namespace

bool WarningFilter::admit(const std::string& message) {
  const std::string kind = kind_of_warning(message);
  if (shown_.size() == kMaxKinds && !shown_.contains(kind)) return false;
  std::set<std::string>& shown = shown_[kind];
  return shown.size() < kMaxOfOneKind && shown.insert(message).second;
}

}  // namespace sweep
