find_package(GTest REQUIRED)
include(GoogleTest)

# One GoogleTest program, whose cases CTest runs one by one under the label NAME. The cases that match ALONE
# run while no other does, and those that match EXCEPT are left out.
function(cleansweep_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ALONE;EXCEPT" "SOURCES;LIBRARIES")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE ${arg_LIBRARIES} GTest::gmock_main)
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  # Optimising test code doubles its compile time and gains nothing.
  target_compile_options(${name}_test PRIVATE -O0)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  set(options DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${name} TIMEOUT 300 SKIP_RETURN_CODE 77)
  if(arg_ALONE)
    gtest_discover_tests(${name}_test TEST_FILTER ${arg_ALONE} ${options} RUN_SERIAL ON)
  endif()
  gtest_discover_tests(${name}_test TEST_FILTER *-${arg_ALONE}:${arg_EXCEPT} ${options})
endfunction()

add_subdirectory(fuzz)
add_subdirectory(worker)

find_package(fmt REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(SQLite3 REQUIRED)

add_library(test_support STATIC support/files.cpp support/project.cpp)
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
target_compile_options(test_support PRIVATE -O0)
target_link_libraries(test_support PUBLIC sweep_model sweep_platform GTest::gmock)

# These are loaded into other programs, which do not have the sanitizers' runtime.
foreach(fake fake_nfs fake_nvml fake_old_kernel)
  add_library(${fake} MODULE support/${fake}.cpp)
  target_compile_options(${fake} PRIVATE -fno-sanitize=all)
  target_link_options(${fake} PRIVATE -fno-sanitize=all)
  set_target_properties(${fake} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endforeach()
set_target_properties(fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1)

function(cleansweep_test_folders name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ALONE;EXCEPT" "FOLDERS;LIBRARIES")
  list(TRANSFORM arg_FOLDERS APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${arg_FOLDERS})
  cleansweep_test(${name} ALONE ${arg_ALONE} EXCEPT ${arg_EXCEPT} SOURCES ${sources} LIBRARIES test_support ${arg_LIBRARIES})
endfunction()

cleansweep_test_folders(unit
  FOLDERS base model config search ingest platform store analysis exec slurm scheduler views
  LIBRARIES sweep_app rapidcheck SQLite::SQLite3)
cleansweep_test_folders(e2e FOLDERS e2e)
cleansweep_test_folders(faults FOLDERS faults conformance)
cleansweep_test_folders(cluster FOLDERS cluster conformance EXCEPT OnRay*)
gtest_discover_tests(cluster_test DISCOVERY_MODE PRE_TEST TEST_FILTER *-OnRay* TEST_PREFIX linuxproc.
  PROPERTIES ENVIRONMENT PROCTRACK=linuxproc LABELS cluster TIMEOUT 300 SKIP_RETURN_CODE 77)
add_test(NAME cluster.ray COMMAND cluster_test --gtest_filter=OnRay*)
# Its cost makes it start first, since it is the longest.
set_tests_properties(cluster.ray PROPERTIES LABELS cluster SKIP_RETURN_CODE 77 TIMEOUT 1500 COST 1000)
cleansweep_test_folders(frameworks FOLDERS frameworks ALONE RealSlowdowns.*)
if(CLEANSWEEP_SANITIZE OR CLEANSWEEP_TSAN)
  target_compile_definitions(e2e_test PRIVATE CLEANSWEEP_SANITIZED)
endif()
add_dependencies(unit_test fake_nvml)
add_dependencies(e2e_test sweep sweep-worker fake_nvml)
add_dependencies(frameworks_test sweep)
add_dependencies(cluster_test sweep sweep-worker fake_nfs)
add_dependencies(faults_test sweep sweep-worker fake_nfs fake_nvml fake_old_kernel)
# The fault suite also runs as a user who may not be able to read the source.
file(GLOB fixtures CONFIGURE_DEPENDS store/fixtures/*.sql)
file(COPY ${fixtures} DESTINATION ${PROJECT_BINARY_DIR}/tests/bin/fixtures)

add_executable(slurm_simulation ${PROJECT_SOURCE_DIR}/scripts/bench/slurm_simulation.cpp slurm/simulated_cluster.cpp)
target_include_directories(slurm_simulation PRIVATE .)
target_link_libraries(slurm_simulation PRIVATE sweep_app)
set_target_properties(slurm_simulation PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# Debian's modules are for the system's Python, which need not be the first on PATH.
find_program(CLEANSWEEP_TEST_PYTHON python3 HINTS /usr/bin REQUIRED)
function(cleansweep_web_test name file)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "BROWSER;LAUNCHER" "")
  add_test(NAME web.${name}
    COMMAND ${arg_LAUNCHER} ${CLEANSWEEP_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/web/${file}_test.py)
  set_tests_properties(web.${name} PROPERTIES
    ENVIRONMENT "SWEEP=$<TARGET_FILE:sweep>;BROWSER_NAME=${arg_BROWSER}" LABELS web SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()
cleansweep_web_test(server server)
cleansweep_web_test(access access)
cleansweep_web_test(slurm slurm LAUNCHER ${PROJECT_SOURCE_DIR}/scripts/with-slurm)
foreach(file page choices live)
  foreach(browser chromium firefox)
    cleansweep_web_test(${file}.${browser} ${file} BROWSER ${browser})
  endforeach()
endforeach()

foreach(suite api api_oldest api_newest kernel libraries)
  add_test(NAME python.${suite} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python/run ${suite} ${CLEANSWEEP_TEST_PYTHON})
  set_tests_properties(python.${suite} PROPERTIES
    ENVIRONMENT SWEEP=$<TARGET_FILE:sweep> LABELS python SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()
