#include "worker/data/idx.h"

#include "fuzz/table_check.h"

// The input is the images file, then '|', then the labels file.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace worker;
  const std::string_view both(data, size);
  const std::size_t bar = both.rfind('|');
  check_table([&] {
    return read_idx({"images", "labels"}, both.substr(0, bar), both.substr(bar + 1),
                    static_cast<Task>(size % 3));
  });
  return 0;
}
