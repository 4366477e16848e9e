grouser_tests(view grouser_view)

# Each drives the built program from Node.js. scripts/web.sh installs what they need.
foreach(page report play server)
  add_test(NAME Web.${page} COMMAND node test/${page}.test.js
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/web)
  set_tests_properties(Web.${page} PROPERTIES ENVIRONMENT GROUSER_PROGRAM=$<TARGET_FILE:grouser>
                                              TIMEOUT 600)
endforeach()
