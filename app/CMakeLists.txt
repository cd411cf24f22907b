find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)
# Debian's own CMake package for nifticlib is broken, and the others have none.
find_library(NIFTI_LIBRARY nifti2 REQUIRED)
find_path(NIFTI_INCLUDE nifti2_io.h PATH_SUFFIXES nifti REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(UTF8_LIBRARY utf8proc REQUIRED)
set(BOLDSCOPE_TEMPLATE_FOLDER /usr/share/mricron/templates CACHE PATH "Where mricron-data's template and atlas are")

set(report_style ${PROJECT_SOURCE_DIR}/resources/report.css)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${report_style})
file(READ ${report_style} css)
file(CONFIGURE OUTPUT report_style.inc CONTENT "R\"css(${css})css\"" @ONLY)

file(GLOB sources CONFIGURE_DEPENDS io/*.cpp analysis/*.cpp figure/*.cpp output/*.cpp bench/*.cpp cli/*.cpp)
list(FILTER sources EXCLUDE REGEX "cli/main.cpp$")
add_library(boldscope_app STATIC ${sources})
target_include_directories(boldscope_app SYSTEM PRIVATE ${NIFTI_INCLUDE} ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(boldscope_app PRIVATE
  BOLDSCOPE_VERSION="${PROJECT_VERSION}" BOLDSCOPE_TEMPLATE_FOLDER="${BOLDSCOPE_TEMPLATE_FOLDER}")
target_link_libraries(boldscope_app
  PUBLIC boldscope_compute CLI11::CLI11 nlohmann_json::nlohmann_json
  PRIVATE PNG::PNG ZLIB::ZLIB ${NIFTI_LIBRARY} ${ISAL_LIBRARY} ${CSV_LIBRARY} ${UTF8_LIBRARY})

add_executable(boldscope-cli cli/main.cpp)
target_link_libraries(boldscope-cli PRIVATE boldscope_app)
