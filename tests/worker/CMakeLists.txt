find_package(ZLIB REQUIRED)

cleansweep_test(worker
  SOURCES
    cache_test.cpp
    checkpoint_test.cpp
    csv_test.cpp
    data_test.cpp
    flags_test.cpp
    nn_test.cpp
    program_test.cpp
    support.cpp
  LIBRARIES worker_cli ZLIB::ZLIB)
target_compile_definitions(worker_test PRIVATE
  WORKER_PROGRAM="$<TARGET_FILE:sweep-worker>"
  WORKER_KERAS_RECORDING="${CMAKE_CURRENT_SOURCE_DIR}/keras_optimizers.txt"
  WORKER_PREDICT_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/predict.py")
add_dependencies(worker_test sweep-worker)
