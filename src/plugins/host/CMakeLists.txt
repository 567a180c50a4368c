ferry_add_part(ferry_host_plugin DIRECTORIES ${CMAKE_CURRENT_SOURCE_DIR} USES ferry_support)

# Left for Flang to optimise, together with the program.
set(flang_loops ${PROJECT_BINARY_DIR}/${FERRY_RUNTIME_DIR}/flang-loops.bc)
find_program(FERRY_BITCODE_COMPILER clang++ PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
add_custom_command(OUTPUT ${flang_loops}
  COMMAND ${FERRY_BITCODE_COMPILER} -std=c++23 -O2 -Xclang -disable-llvm-passes -fPIC -fno-exceptions
          -I${PROJECT_SOURCE_DIR}/src/plugins -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/openmp/flang_loops.cpp -o ${flang_loops}
  DEPENDS openmp/flang_loops.cpp openmp/flang_loops.h
  VERBATIM)
add_custom_target(ferry_flang_loops DEPENDS ${flang_loops})
add_dependencies(ferry_runtime ferry_flang_loops)
install(FILES ${flang_loops} DESTINATION ${FERRY_RUNTIME_DIR})
