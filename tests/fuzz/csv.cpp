#include "worker/data/csv.h"

#include "fuzz/table_check.h"

// The input's length selects the options, so that all of its bytes can be the CSV file.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace worker;
  const bool has_header = size % 5 != 0;
  const CsvSpec spec{
      .target = has_header ? "y" : "1", .header = has_header, .drop_incomplete = size % 2 == 0};
  check_table([&] { return read_csv("a.csv", {data, size}, spec, static_cast<Task>(size % 3)); });
  return 0;
}
