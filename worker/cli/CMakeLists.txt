add_library(worker_cli STATIC flag_values.cpp flags.cpp options.cpp)
target_link_libraries(worker_cli PUBLIC worker_train PRIVATE CLI11::CLI11)
# Optimising CLI11 triples its compile time and saves under a millisecond at run time.
set_source_files_properties(flags.cpp PROPERTIES
  COMPILE_OPTIONS -O0
  COMPILE_DEFINITIONS WORKER_VERSION="${PROJECT_VERSION}")
