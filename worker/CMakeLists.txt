find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(Iconv REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(ZLIB REQUIRED)

# For C libraries with no usable CMake package.
function(worker_find_c_library name header debian_package)
  find_path(WORKER_${name}_INCLUDE_DIR ${header})
  find_library(WORKER_${name}_LIBRARY ${name})
  if(NOT WORKER_${name}_INCLUDE_DIR OR NOT WORKER_${name}_LIBRARY)
    message(FATAL_ERROR "sweep-worker needs lib${name} and ${header} (Debian: ${debian_package})")
  endif()
  add_library(worker::${name} UNKNOWN IMPORTED)
  set_target_properties(worker::${name} PROPERTIES
    IMPORTED_LOCATION ${WORKER_${name}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${WORKER_${name}_INCLUDE_DIR})
endfunction()

worker_find_c_library(csv csv.h libcsv-dev)
worker_find_c_library(minizip minizip/zip.h libminizip-dev)
worker_find_c_library(utf8proc utf8proc.h libutf8proc-dev)
worker_find_c_library(xxhash xxhash.h libxxhash-dev)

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
