find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)
set(vtk_modules ChartsCore CommonCore CommonDataModel FiltersCore FiltersSources ImagingGeneral
  RenderingContext2D RenderingContextOpenGL2 RenderingCore RenderingFreeType RenderingOpenGL2)
# Without components, Debian's VTK would bring its Qt 5 module along.
find_package(VTK REQUIRED COMPONENTS ${vtk_modules})

file(GLOB sources CONFIGURE_DEPENDS *.?pp model/* panels/* views/*)
list(FILTER sources EXCLUDE REGEX "gui/main.cpp$")
add_library(boldscope_gui STATIC ${sources})
# With the compiler's own macros, Qt 6.4's moc fails on the standard library's concepts.
set_target_properties(boldscope_gui PROPERTIES AUTOMOC ON AUTOMOC_COMPILER_PREDEFINES OFF UNITY_BUILD_BATCH_SIZE 12)
# Qt's macros "signals" and "slots" would rewrite members of those names.
target_compile_definitions(boldscope_gui PUBLIC QT_NO_KEYWORDS)
target_compile_options(boldscope_gui PUBLIC -O1)
target_link_libraries(boldscope_gui PUBLIC boldscope_app Qt6::Widgets ${VTK_LIBRARIES})
vtk_module_autoinit(TARGETS boldscope_gui MODULES ${VTK_LIBRARIES})
qt_add_resources(boldscope_gui resources PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources
  FILES ${PROJECT_SOURCE_DIR}/resources/style.qss ${PROJECT_SOURCE_DIR}/resources/boldscope.png)

add_executable(boldscope main.cpp)
target_link_libraries(boldscope PRIVATE boldscope_gui)
