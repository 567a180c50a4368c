find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(ferry ${sources})
target_include_directories(ferry PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(ferry PRIVATE FERRY_VERSION="${PROJECT_VERSION}" FERRY_RUNTIME_DIR="${FERRY_RUNTIME_DIR}"
                           FERRY_OMP_HEADER_DIR="${FERRY_OMP_HEADER_DIR}")
target_link_libraries(ferry PRIVATE ferry_records ferry_support ferry_catalog CLI11::CLI11)
# `ferry run` stands before every start of a program, and loading the shared C++ library would be most of its time.
target_link_options(ferry PRIVATE -static-libstdc++ -static-libgcc)
set_target_properties(ferry PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
                      INTERPROCEDURAL_OPTIMIZATION ${FERRY_LTO})
add_dependencies(ferry ferry_runtime ferry_analysis ferry_hooks ferry_instrument ferry_instrument_gcc ferry_globals_gcc)
install(TARGETS ferry RUNTIME DESTINATION bin)
