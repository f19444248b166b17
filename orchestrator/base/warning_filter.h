#pragma once

#include <map>
#include <set>
#include <string>

namespace sweep {

// Keeps repeated warnings from hiding different ones. Two warnings are of one kind if they differ only in
// their numbers and in what they quote.
class WarningFilter {
 public:
  static constexpr std::size_t kMaxOfOneKind = 3;
  static constexpr std::size_t kMaxKinds = 100;

  // Whether to show it: it is new, and within the limits.
  bool admit(const std::string& message);

 private:
  std::map<std::string, std::set<std::string>> shown_;  // by kind
};

}  // namespace sweep
