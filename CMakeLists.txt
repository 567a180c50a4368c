cmake_minimum_required(VERSION 4.4)
project(Ferry VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "An offload runtime for OpenMP and OpenACC programs")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

option(FERRY_BUILD_TESTS "Build the tests" OFF)
option(FERRY_WERROR "Treat warnings as errors" OFF)
option(FERRY_LTO "Optimise the runtime across its files" ON)
set(FERRY_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/GccPlugins.cmake)

# The build tree has the layout of an installed one, so that the tool finds the runtime in the same way.
set(FERRY_RUNTIME_DIR lib/ferry)

add_subdirectory(src/runtime)
add_subdirectory(src/plugins)
add_subdirectory(src/analysis)
add_subdirectory(src/gcc)
add_subdirectory(src/tool)

install(DIRECTORY include/ferry TYPE INCLUDE)
add_subdirectory(packaging)

if(FERRY_BUILD_TESTS)
  enable_testing()
  include(cmake/Lit.cmake)
  add_subdirectory(test)
endif()
