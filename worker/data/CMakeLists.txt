add_library(worker_data STATIC
  cache.cpp csv.cpp csv_columns.cpp csv_grid.cpp csv_number.cpp csv_records.cpp dataset.cpp decode.cpp
  generated.cpp gunzip.cpp idx.cpp load.cpp table.cpp)
target_link_libraries(worker_data PUBLIC worker_base PRIVATE c::csv Iconv::Iconv ZLIB::ZLIB)
set_source_files_properties(dataset.cpp PROPERTIES COMPILE_OPTIONS "${worker_numeric_options}")
