find_package(ZLIB REQUIRED)

grouser_tests(import grouser_import ZLIB::ZLIB ${LZF_LIBRARY})
target_include_directories(test_import SYSTEM PRIVATE ${LZF_INCLUDE_DIR})
