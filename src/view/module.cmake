grouser_module(view grouser_io)
# The Python module links the report. A separate object keeps the HTTP library out of it.
set_source_files_properties(view/server.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Debian and Ubuntu describe cpp-httplib to pkg-config, and others to CMake.
find_package(httplib CONFIG QUIET GLOBAL)
if(httplib_FOUND)
  target_link_libraries(grouser_view PRIVATE httplib::httplib)
else()
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
  target_link_libraries(grouser_view PRIVATE PkgConfig::HTTPLIB)
endif()

grouser_embed(grouser_view web_pages ${PROJECT_SOURCE_DIR}/web/src/*.html)
grouser_embed(grouser_view web_styles ${PROJECT_SOURCE_DIR}/web/src/*.css)
grouser_embed(grouser_view web_scripts ${PROJECT_SOURCE_DIR}/web/src/*.js)
