# What is installed beside the programs, and the Debian package. Nothing here knows the prefix, so it can move.

install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/configs TYPE DOC USE_SOURCE_PERMISSIONS
  PATTERN "sweeps.db*" EXCLUDE PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/schemas TYPE DOC PATTERN migrations EXCLUDE)

file(READ ${PROJECT_SOURCE_DIR}/LICENSE licence)
file(CONFIGURE OUTPUT copyright @ONLY CONTENT "@licence@
sweep has d3 built in: copyright Mike Bostock, under the BSD 3-clause licence, or from d3 7 the ISC licence.
It also has the font DejaVu Sans: copyright Bitstream, Inc. and the DejaVu authors, under the Bitstream Vera licence.
")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/copyright TYPE DOC)

set(completions ${PROJECT_SOURCE_DIR}/orchestrator/cli/completions)
install(FILES ${completions}/sweep.bash RENAME sweep DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${completions}/sweep.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
set(CLEANSWEEP_ZSH_FOLDER ${CMAKE_INSTALL_DATADIR}/zsh/site-functions CACHE STRING "Where zsh's completion goes")
install(FILES ${completions}/sweep.zsh RENAME _sweep DESTINATION ${CLEANSWEEP_ZSH_FOLDER})

# The build writes sweep.1 as it links sweep.
install(FILES ${PROJECT_BINARY_DIR}/sweep.1 ${PROJECT_SOURCE_DIR}/worker/sweep-worker.1
  DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The cleansweep authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "hyperparameter sweeps with a fresh process for every trial")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Walks or searches a YAML grid, keeps every epoch in SQLite, resumes after
any interruption, and says what slowed down and why.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "dataset-fashion-mnist, python3, slurm-client, sqlite3")
# A sound editor, which has /usr/bin/sweep too.
set(CPACK_DEBIAN_PACKAGE_CONFLICTS sweep)
include(CPack)
