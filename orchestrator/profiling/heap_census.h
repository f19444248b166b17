#pragma once

#include <set>

#include "orchestrator/profiling/thread_stack.h"

namespace sweep {

// Finds what keeps growing in a Python process. It counts the containers and tensors that the user's
// variables lead to, and TensorFlow's operations and traced functions.
class HeapCensus {
 public:
  // Call it for every sample, so that the census knows all the user's modules that run.
  void note(const ThreadStack& thread, SourceFiles& files);

  // Counts once more. `thread` must be the sample that was just taken of `python`.
  void count(cpython::Interpreter& python, const ThreadStack& thread, SourceFiles& files);

  // The few most telling of the things that have grown twice or more, and are not emptied now and then.
  std::vector<Accumulation> accumulations() const;

 private:
  struct Series {
    Accumulation growth;  // up to the highest count
    int rises = 0;
    std::int64_t item_bytes = 0;  // an estimate
    Address address = 0;
    int counts = 0;
    int low_counts = 0;  // those under half of the highest before them
  };
  // An object, and the expression that leads to it.
  struct Variable {
    std::string name;
    std::string file;
    Address object = 0;
    int depth = 0;
  };

  void count_tensorflow(cpython::Interpreter& python);
  void count_variable(cpython::Objects& objects, const Variable& variable);
  void count_container(cpython::Objects& objects, const Variable& variable, const std::string& type,
                       std::int64_t size, Address last_item);
  void record(const std::string& key, Series now);

  std::map<Address, std::string> globals_;  // with the file of each
  bool uses_tensorflow_ = false;
  bool has_searched_modules_ = false;
  Address operation_class_ = 0;
  Address function_class_ = 0;
  std::map<std::string, Series> series_;
};

}  // namespace sweep
