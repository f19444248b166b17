add_library(worker_nn STATIC activation.cpp dropout.cpp loss.cpp network.cpp optimizer.cpp product.cpp tiles.cpp)
target_link_libraries(worker_nn PUBLIC worker_base PRIVATE worker::dnnl OpenMP::OpenMP_CXX)
target_compile_options(worker_nn PRIVATE ${worker_numeric_options})
