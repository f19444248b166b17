#pragma once

#include <string>

#include "orchestrator/base/error.h"
#include "orchestrator/base/file.h"

namespace sweep {

// An error from SQLite. Its message names the file and says what to do.
class DatabaseError : public EnvironmentError {
 public:
  DatabaseError(const fs::path& file, int code, const std::string& sqlite_message);

  bool is_busy() const;
  bool is_out_of_space() const;
  // For lack of space or of permission.
  bool is_unwritable() const;

 private:
  int code_;
};

}  // namespace sweep
