#include "orchestrator/config/error_list.h"

#include <algorithm>
#include <cstring>

#include "orchestrator/base/error.h"
#include "orchestrator/base/text.h"

namespace sweep {
namespace {

// Lets an outer list take an inner one's errors one by one.
class SeveralErrors : public LocatedError {
 public:
  explicit SeveralErrors(std::vector<std::string> each)
      : LocatedError(join(each, "\n")), messages(std::move(each)) {}

  std::vector<std::string> messages;
};

}  // namespace

bool ErrorList::attempt(const std::function<void()>& read) {
  try {
    read();
    return true;
  } catch (const SeveralErrors& errors) {
    messages_.insert(messages_.end(), errors.messages.begin(), errors.messages.end());
  } catch (const LocatedError& error) {
    messages_.emplace_back(error.what());
  }
  constexpr std::size_t kMaxErrors = 20;
  if (messages_.size() >= kMaxErrors) {
    messages_.resize(kMaxErrors);
    throw_if_any();
  }
  return false;
}

void ErrorList::throw_if_any() {
  if (messages_.empty()) return;
  std::ranges::sort(messages_, [](const std::string& a, const std::string& b) {
    return ::strverscmp(a.c_str(), b.c_str()) < 0;
  });
  messages_.erase(std::unique(messages_.begin(), messages_.end()), messages_.end());
  throw SeveralErrors(messages_);
}

}  // namespace sweep
