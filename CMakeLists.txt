cmake_minimum_required(VERSION 3.22)

# The version is written there, since `pip install ./python` sees nothing outside that folder.
file(STRINGS python/pyproject.toml version_line REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(cleansweep VERSION ${version} LANGUAGES C CXX)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS python/pyproject.toml)

option(CLEANSWEEP_TESTS "Build the test suites" OFF)
option(CLEANSWEEP_WERROR "Treat compiler warnings as errors" OFF)
option(CLEANSWEEP_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(CLEANSWEEP_TSAN "Build with ThreadSanitizer" OFF)
option(CLEANSWEEP_FUZZ "Build the fuzzers, with Clang" OFF)
option(CLEANSWEEP_PORTABLE "Link all but glibc statically, as scripts/wheel does" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# A folder is one translation unit, since most of the compiler's and clang-tidy's time goes into headers.
# So the names in a folder's anonymous namespaces must differ.
option(CMAKE_UNITY_BUILD "Compile each folder as one file" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 reports faults inside std::string and std::optional that cannot happen.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
if(CLEANSWEEP_WERROR)
  add_compile_options(-Werror)
endif()
if(CLEANSWEEP_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()
if(CLEANSWEEP_TSAN)
  add_compile_options(-fsanitize=thread)
  add_compile_definitions(CLEANSWEEP_TSAN)
  add_link_options(-fsanitize=thread)
endif()
if((CLEANSWEEP_SANITIZE OR CLEANSWEEP_TSAN) AND CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  # Instrumented loops cannot be vectorised.
  add_compile_options(-Wno-pass-failed)
endif()
if(CLEANSWEEP_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

include(GNUInstallDirs)
if(SKBUILD)
  # pip copies what is here into the environment's bin/ as it is, so no Python wrapper starts the programs.
  set(CMAKE_INSTALL_BINDIR ${SKBUILD_SCRIPTS_DIR})
endif()

if(CLEANSWEEP_PORTABLE)
  include(cmake/static_libraries.cmake)
else()
  include(cmake/system_libraries.cmake)
endif()

add_subdirectory(orchestrator)
add_subdirectory(worker)
if(NOT SKBUILD)
  add_subdirectory(packaging)
endif()

if(CLEANSWEEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
