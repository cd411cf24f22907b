find_program(HELP2MAN help2man)

function(install_program name summary)
  install(TARGETS ${name} COMPONENT ${name})
  install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
    DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/${name} COMPONENT ${name})
  if(NOT HELP2MAN)
    return()
  endif()
  # The manual page is made from the program's own help, so the two cannot differ.
  set(page ${CMAKE_CURRENT_BINARY_DIR}/${name}.1)
  add_custom_command(OUTPUT ${page} DEPENDS ${name} VERBATIM
    COMMAND ${HELP2MAN} --no-info --name=${summary} --output=${page} ${ARGN} $<TARGET_FILE:${name}>)
  add_custom_target(${name}-manual ALL DEPENDS ${page})
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT ${name})
endfunction()

install_program(boldscope-cli "fMRI analysis on the GPU or the CPU" --help-option=--help-all)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/boldscope-cli
  USE_SOURCE_PERMISSIONS COMPONENT boldscope-cli)
if(BOLDSCOPE_GUI)
  install_program(boldscope "live fMRI analysis and viewer")
  install(FILES boldscope.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications COMPONENT boldscope)
  install(FILES boldscope.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages COMPONENT boldscope)
  install(FILES ${PROJECT_SOURCE_DIR}/resources/boldscope.png
    DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/256x256/apps COMPONENT boldscope)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Boldscope developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "From an fMRI run to an activation map, on the GPU or the CPU")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_BOLDSCOPE-CLI_PACKAGE_NAME boldscope-cli)
set(CPACK_DEBIAN_BOLDSCOPE-CLI_DESCRIPTION "The command line, which needs no display.")
set(CPACK_DEBIAN_BOLDSCOPE-CLI_PACKAGE_DEPENDS mricron-data)
set(CPACK_DEBIAN_BOLDSCOPE_PACKAGE_NAME boldscope)
set(CPACK_DEBIAN_BOLDSCOPE_DESCRIPTION "The window, in which every control is live.")
set(CPACK_DEBIAN_BOLDSCOPE_PACKAGE_DEPENDS "mricron-data, qt6-qpa-plugins, libgl1-mesa-dri, fonts-dejavu-core")
set(CPACK_DEBIAN_BOLDSCOPE_PACKAGE_RECOMMENDS boldscope-cli)
include(CPack)
