add_library(worker_nn STATIC
  activation.cpp activity_masks.cpp dense.cpp dropout.cpp kernels.cpp loss.cpp network.cpp
  optimizer.cpp tiles.cpp)
target_link_libraries(worker_nn PUBLIC worker_base PRIVATE OpenMP::OpenMP_CXX)
target_compile_options(worker_nn PRIVATE ${worker_numeric_options} PUBLIC -fopenmp-simd)
# The kernels are the exception: their speed depends on fused multiply-adds.
set_property(SOURCE kernels.cpp PROPERTY COMPILE_OPTIONS -ffp-contract=fast)
