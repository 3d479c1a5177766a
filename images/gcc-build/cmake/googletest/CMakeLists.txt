# Stands in for GoogleTest's sources where a project would download them with FetchContent. The targets are the image's.
find_package(GTest CONFIG REQUIRED GLOBAL)
foreach(name gtest gtest_main gmock gmock_main)
  add_library(${name} INTERFACE)
  target_link_libraries(${name} INTERFACE GTest::${name})
endforeach()
