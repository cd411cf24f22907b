find_package(GTest REQUIRED)
add_compile_options(-O1)
include_directories(${PROJECT_SOURCE_DIR})

function(add_suite name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*_test.cpp)
  add_executable(boldscope-${name}-tests ${sources})
  target_link_libraries(boldscope-${name}-tests PRIVATE ${ARGN})
  add_test(NAME ${name} COMMAND ${launcher} $<TARGET_FILE:boldscope-${name}-tests> --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endfunction()

add_suite(compute boldscope_anatomy boldscope_inference GTest::gtest_main)
target_sources(boldscope-compute-tests PRIVATE compute/every_backend.cpp reference/textbook.cpp)

add_library(boldscope_workspace STATIC app/workspace.cpp)
target_link_libraries(boldscope_workspace PUBLIC boldscope_cli GTest::gtest)
add_suite(app boldscope_workspace GTest::gtest_main)
target_compile_definitions(boldscope-app-tests PRIVATE BOLDSCOPE_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_include_directories(boldscope-app-tests SYSTEM PRIVATE ${NIFTI_INCLUDE})

add_executable(boldscope-validate measure/validate.cpp)
target_link_libraries(boldscope-validate PRIVATE boldscope_cli)

if(BOLDSCOPE_GUI)
  find_package(Qt6 REQUIRED COMPONENTS Test)
  add_library(boldscope_driver STATIC gui/driver.cpp)
  target_link_libraries(boldscope_driver PUBLIC boldscope_gui Qt6::Test)
  # Qt's offscreen platform cannot host VTK.
  set(launcher xvfb-run --auto-servernum "--server-args=-screen 0 1366x768x24")
  add_suite(gui boldscope_driver boldscope_workspace)
  add_executable(boldscope-window-bench measure/window_bench.cpp)
  target_link_libraries(boldscope-window-bench PRIVATE boldscope_driver)
endif()
