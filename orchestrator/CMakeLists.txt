# One library from all the sources of a folder and its subfolders. Every folder may include base and model.
# USES lists the other folders that it may include, and scripts/check_folders.py holds the code to that list.
function(cleansweep_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  if(NOT folder MATCHES "^(base|model)$")
    list(APPEND arg_USES model)
  endif()
  list(TRANSFORM arg_USES PREPEND sweep_)
  string(REPLACE / _ used_targets "${arg_USES}")
  string(REPLACE / _ target sweep_${folder})
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${target} PUBLIC ${used_targets} fmt::fmt PRIVATE ${arg_LIBRARIES})
endfunction()

# Writes the files as C++ string literals, separated by commas, for a source file to include.
# NAMED makes each a pair of the file's name and its text. With RELATIVE_TO, the name is the path from that folder.
function(cleansweep_embed output)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NAMED" "RELATIVE_TO" "")
  set(literals "")
  set(separator "")
  foreach(file IN LISTS arg_UNPARSED_ARGUMENTS)
    file(READ ${file} text)
    set(literal "R\"embedded(${text})embedded\"")
    if(arg_NAMED)
      if(arg_RELATIVE_TO)
        cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${arg_RELATIVE_TO} OUTPUT_VARIABLE name)
      else()
        cmake_path(GET file FILENAME name)
      endif()
      set(literal "{\"${name}\", ${literal}}")
    endif()
    string(APPEND literals "${separator}${literal}")
    set(separator ",\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT "@literals@\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${arg_UNPARSED_ARGUMENTS})
endfunction()

file(GLOB migrations CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/schemas/migrations/*.sql)
cleansweep_embed(migrations.inc ${migrations})
cleansweep_embed(sweep_schema.inc ${PROJECT_SOURCE_DIR}/schemas/sweep.schema.json)

file(GLOB_RECURSE python_files CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/python/cleansweep/*.py ${PROJECT_SOURCE_DIR}/python/entry/*.py)
cleansweep_embed(python_files.inc ${python_files} NAMED RELATIVE_TO ${PROJECT_SOURCE_DIR}/python)

find_file(CLEANSWEEP_D3 d3.min.js PATH_SUFFIXES share/nodejs/d3/dist share/javascript/d3 lib/node_modules/d3/dist)
if(NOT CLEANSWEEP_D3)
  message(FATAL_ERROR "The report draws with d3, version 5 or later. Install it (on Debian, node-d3), "
                      "or name its file with -DCLEANSWEEP_D3=/path/to/d3.min.js")
endif()
cleansweep_embed(d3.inc ${CLEANSWEEP_D3})
file(GLOB page_files CONFIGURE_DEPENDS views/web/page/*.html views/web/page/*.css views/web/page/*.js)
cleansweep_embed(page_files.inc NAMED ${page_files})

find_file(CLEANSWEEP_FONT DejaVuSans.ttf
  PATH_SUFFIXES share/fonts/truetype/dejavu share/fonts/dejavu share/fonts/dejavu-sans-fonts share/fonts/TTF fonts)
if(NOT CLEANSWEEP_FONT)
  message(FATAL_ERROR "Figures are set in DejaVu Sans. Install it (on Debian, fonts-dejavu-core), "
                      "or name a font's file with -DCLEANSWEEP_FONT=/path/to/font.ttf")
endif()

file(GLOB completions CONFIGURE_DEPENDS cli/completions/*)
cleansweep_embed(completions.inc NAMED ${completions})

cleansweep_folder(base LIBRARIES Boost::filesystem PkgConfig::utf8proc Threads::Threads ${CMAKE_DL_LIBS})
cleansweep_folder(model USES base LIBRARIES Boost::headers nlohmann_json::nlohmann_json PkgConfig::re2)
add_library(sweep_ports INTERFACE) # headers only
target_link_libraries(sweep_ports INTERFACE sweep_model)
cleansweep_folder(platform LIBRARIES Boost::filesystem Threads::Threads ${CMAKE_DL_LIBS})
cleansweep_folder(config LIBRARIES yaml-cpp::yaml-cpp Iconv::Iconv PkgConfig::re2 SQLiteCpp SQLite::SQLite3
  nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
cleansweep_folder(search LIBRARIES Boost::headers Eigen3::Eigen)
cleansweep_folder(ingest LIBRARIES PkgConfig::re2 Boost::headers c::csv protozero::protozero)
cleansweep_folder(analysis LIBRARIES Eigen3::Eigen)
cleansweep_folder(store USES ports LIBRARIES SQLiteCpp SQLite::SQLite3 Threads::Threads)
cleansweep_folder(scheduler USES ports search)
cleansweep_folder(profiling USES platform LIBRARIES PkgConfig::re2 PkgConfig::utf8proc Threads::Threads)
cleansweep_folder(exec/local USES ports platform profiling ingest config LIBRARIES PkgConfig::md)
cleansweep_folder(exec/remote USES exec/local ports platform)
cleansweep_folder(exec/slurm USES exec/remote exec/local ports platform config LIBRARIES PkgConfig::re2)
cleansweep_folder(exec/ray USES exec/remote exec/local ports platform config)
cleansweep_folder(views USES store analysis ports LIBRARIES spdlog::spdlog Boost::headers ZLIB::ZLIB PkgConfig::cairo)
cleansweep_folder(app USES platform config search ingest store scheduler exec/local exec/slurm exec/ray ports views analysis
  LIBRARIES PkgConfig::re2)
cleansweep_folder(cli USES app views store analysis config ingest LIBRARIES CLI11::CLI11)

target_compile_options(sweep_ingest PRIVATE -ftree-vectorize)
target_compile_options(sweep_views PRIVATE -Wno-overlength-strings)
set_property(SOURCE views/web/http_server.cpp views/web/page.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(sweep_views PRIVATE CLEANSWEEP_FONT="${CLEANSWEEP_FONT}")
target_compile_definitions(sweep_cli PRIVATE CLEANSWEEP_VERSION="${PROJECT_VERSION}")
set_property(SOURCE cli/command_line.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(sweep cli/main.cpp)
target_link_libraries(sweep PRIVATE sweep_cli)
add_custom_command(TARGET sweep POST_BUILD COMMAND sweep man > ${PROJECT_BINARY_DIR}/sweep.1
  BYPRODUCTS ${PROJECT_BINARY_DIR}/sweep.1)
install(TARGETS sweep)
