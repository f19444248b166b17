#pragma once

#include <functional>
#include <string>
#include <vector>

namespace sweep {

// Collects the mistakes in independent parts of a file, so that the user sees them all at once.
class ErrorList {
 public:
  // Returns false if `read` threw a LocatedError, which is kept.
  bool attempt(const std::function<void()>& read);

  // Throws one LocatedError with all of them, in the file's order.
  void throw_if_any();

 private:
  std::vector<std::string> messages_;
};

}  // namespace sweep
