add_library(worker_train STATIC checkpoint.cpp npz.cpp report.cpp trainer.cpp trial.cpp weights.cpp)
target_link_libraries(worker_train PUBLIC worker_data worker_nn PRIVATE c::minizip)
