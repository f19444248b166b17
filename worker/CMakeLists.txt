# The numeric code is optimised in every build type, or the tests would take minutes. Its loops vectorise only
# without errno and traps. Fused multiply-adds are off so that every instruction set gives the same result.
set(worker_numeric_options -O2 -fopenmp-simd -fno-math-errno -fno-trapping-math -ffp-contract=off)

add_subdirectory(base)
add_subdirectory(nn)
add_subdirectory(data)
add_subdirectory(train)
add_subdirectory(cli)

add_executable(sweep-worker main.cpp)
target_link_libraries(sweep-worker PRIVATE worker_cli)
install(TARGETS sweep-worker)
