find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)
set(vtk_modules ChartsCore CommonCore CommonDataModel FiltersCore FiltersSources ImagingGeneral
  RenderingContext2D RenderingContextOpenGL2 RenderingCore RenderingFreeType RenderingOpenGL2)
# Without components, Debian's VTK would bring its Qt 5 module along.
find_package(VTK REQUIRED COMPONENTS ${vtk_modules})

add_layer(model FOLDERS model ABOVE report simulation)
add_layer(views FOLDERS views ABOVE model)
add_layer(gui FOLDERS panels window ABOVE views bench)
# With the compiler's own macros, Qt 6.4's moc fails on the standard library's concepts.
set_target_properties(boldscope_model boldscope_views boldscope_gui PROPERTIES
  AUTOMOC ON AUTOMOC_COMPILER_PREDEFINES OFF UNITY_BUILD_BATCH_SIZE 12)
# Qt's macros "signals" and "slots" would rewrite members of those names.
target_compile_definitions(boldscope_model PUBLIC QT_NO_KEYWORDS)
target_compile_options(boldscope_model PUBLIC -O1)
target_link_libraries(boldscope_model PUBLIC Qt6::Core)
target_link_libraries(boldscope_views PUBLIC Qt6::Widgets ${VTK_LIBRARIES})
vtk_module_autoinit(TARGETS boldscope_views MODULES ${VTK_LIBRARIES})
qt_add_resources(boldscope_gui resources PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources
  FILES ${PROJECT_SOURCE_DIR}/resources/style.qss ${PROJECT_SOURCE_DIR}/resources/boldscope.png)

add_executable(boldscope main.cpp)
target_link_libraries(boldscope PRIVATE boldscope_gui boldscope_cli)
