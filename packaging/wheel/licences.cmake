set(CMAKE_INSTALL_MESSAGE NEVER)
set(licences_folder ${SKBUILD_METADATA_DIR}/licenses/third-party)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/NOTICE.md DESTINATION ${licences_folder})
# libcsv's copyright file names this licence without citing its text.
install(FILES /usr/share/common-licenses/LGPL-2.1 DESTINATION ${licences_folder}/common-licenses)

# Installs a Debian package's copyright file, named for its source package and version, and the full texts that it cites.
function(cleansweep_ship_licence package)
  execute_process(COMMAND dpkg-query --show "--showformat=\${source:Package}_\${source:Version}" ${package}
    OUTPUT_VARIABLE source COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE "_[0-9]+:" _ source ${source}) # Debian's own file names leave out the epoch too
  file(REAL_PATH /usr/share/doc/${package}/copyright copyright)
  install(FILES ${copyright} RENAME ${source}.txt DESTINATION ${licences_folder})

  file(READ ${copyright} text)
  string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" cited "${text}")
  list(REMOVE_DUPLICATES cited)
  foreach(path IN LISTS cited)
    cmake_path(GET path FILENAME name)
    file(REAL_PATH ${path} path)
    install(FILES ${path} RENAME ${name} DESTINATION ${licences_folder}/common-licenses)
  endforeach()
endfunction()
