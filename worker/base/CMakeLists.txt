add_library(worker_base STATIC checksummed_file.cpp files.cpp hash.cpp text.cpp)
target_include_directories(worker_base PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(worker_base PUBLIC sweep_base fmt::fmt PRIVATE c::utf8proc c::xxhash)
