# The targets of system_libraries.cmake, from Debian 12's static libraries and headers, for programs that need only glibc.
# Each is named with its Debian package, whose licence then goes into the wheel.

include(${PROJECT_SOURCE_DIR}/packaging/wheel/licences.cmake)

set(debian_libraries /usr/lib/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
# After the compiler's own folders, so that its older glibc hides Debian's.
add_compile_options(-idirafter/usr/include)
add_link_options(-static-libstdc++ -static-libgcc -pthread)
cleansweep_ship_licence(gcc-12-base) # libstdc++, libgcc and libgomp
cleansweep_ship_licence(libc6-dev) # the start-up code

find_package(Iconv REQUIRED)
find_package(Threads REQUIRED)

add_library(compiled_fmt STATIC ${PROJECT_SOURCE_DIR}/packaging/wheel/compiled_fmt.cpp)
add_library(newer_glibc STATIC ${PROJECT_SOURCE_DIR}/packaging/wheel/newer_glibc.cpp)

function(cleansweep_static target package)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "ARCHIVE" "DEFINES;NEEDS")
  if(arg_ARCHIVE)
    add_library(${target} STATIC IMPORTED)
    set_property(TARGET ${target} PROPERTY IMPORTED_LOCATION ${debian_libraries}/lib${arg_ARCHIVE}.a)
    target_link_libraries(${target} INTERFACE newer_glibc)
  else()
    add_library(${target} INTERFACE IMPORTED)
  endif()
  target_compile_definitions(${target} INTERFACE ${arg_DEFINES})
  target_link_libraries(${target} INTERFACE ${arg_NEEDS})
  cleansweep_ship_licence(${package})
endfunction()

cleansweep_static(Boost::headers libboost1.81-dev)
# With the standard library's paths, Boost needs no compiled part.
cleansweep_static(Boost::filesystem libboost1.81-dev DEFINES BOOST_DLL_USE_STD_FS BOOST_PROCESS_USE_STD_FS)
cleansweep_static(CLI11::CLI11 libcli11-dev)
cleansweep_static(Eigen3::Eigen libeigen3-dev)
target_include_directories(Eigen3::Eigen INTERFACE /usr/include/eigen3)
cleansweep_static(fmt::fmt libfmt-dev NEEDS compiled_fmt)
cleansweep_static(nlohmann_json::nlohmann_json nlohmann-json3-dev)
cleansweep_static(protozero::protozero libprotozero-dev)
cleansweep_static(spdlog::spdlog libspdlog-dev NEEDS fmt::fmt)
cleansweep_static(tomlplusplus::tomlplusplus libtomlplusplus-dev)

cleansweep_static(c::csv libcsv-dev ARCHIVE csv)
cleansweep_static(c::minizip libminizip-dev ARCHIVE minizip NEEDS ZLIB::ZLIB)
cleansweep_static(c::utf8proc libutf8proc-dev ARCHIVE utf8proc)
cleansweep_static(c::xxhash libxxhash-dev ARCHIVE xxhash)
cleansweep_static(PkgConfig::md libmd-dev ARCHIVE md)
cleansweep_static(PkgConfig::re2 libre2-dev ARCHIVE re2)
cleansweep_static(PkgConfig::utf8proc libutf8proc-dev ARCHIVE utf8proc)
cleansweep_static(SQLite::SQLite3 libsqlite3-dev ARCHIVE sqlite3 NEEDS ${CMAKE_DL_LIBS})
cleansweep_static(SQLiteCpp libsqlitecpp-dev ARCHIVE SQLiteCpp DEFINES SQLITE_ENABLE_COLUMN_METADATA NEEDS SQLite::SQLite3)
cleansweep_static(yaml-cpp::yaml-cpp libyaml-cpp-dev ARCHIVE yaml-cpp)
cleansweep_static(ZLIB::ZLIB zlib1g-dev ARCHIVE z)

# Cairo, and what it needs to draw text into PNG and PDF files.
cleansweep_static(c::brotlicommon libbrotli-dev ARCHIVE brotlicommon)
cleansweep_static(c::brotlidec libbrotli-dev ARCHIVE brotlidec NEEDS c::brotlicommon)
cleansweep_static(c::expat libexpat1-dev ARCHIVE expat)
cleansweep_static(c::fontconfig libfontconfig-dev ARCHIVE fontconfig NEEDS c::expat c::freetype)
cleansweep_static(c::freetype libfreetype-dev ARCHIVE freetype NEEDS c::brotlidec c::png)
cleansweep_static(c::pixman libpixman-1-dev ARCHIVE pixman-1)
cleansweep_static(c::png libpng-dev ARCHIVE png16 NEEDS ZLIB::ZLIB)
cleansweep_static(PkgConfig::cairo libcairo2-dev ARCHIVE cairo NEEDS c::fontconfig c::pixman)
target_include_directories(PkgConfig::cairo INTERFACE /usr/include/cairo /usr/include/freetype2)
cleansweep_ship_licence(fonts-dejavu-core)

add_library(OpenMP::OpenMP_CXX INTERFACE IMPORTED)
target_compile_options(OpenMP::OpenMP_CXX INTERFACE -fopenmp)
target_link_libraries(OpenMP::OpenMP_CXX INTERFACE -l:libgomp.a ${CMAKE_DL_LIBS})

# d3.min.js is a bundle of these.
execute_process(COMMAND dpkg-query --show "--showformat=\${Depends}" node-d3
  OUTPUT_VARIABLE d3_dependencies COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "node-d3[a-z-]*" d3_packages "node-d3 ${d3_dependencies}")
foreach(package IN LISTS d3_packages)
  cleansweep_ship_licence(${package})
endforeach()
