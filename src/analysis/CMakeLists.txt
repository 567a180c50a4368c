find_package(PkgConfig REQUIRED)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw libelf)
set(runtime_dir ${PROJECT_BINARY_DIR}/${FERRY_RUNTIME_DIR})

# What a running program and the tool both read or write.
file(GLOB sources CONFIGURE_DEPENDS records/*.cpp)
add_library(ferry_records STATIC ${sources})
target_include_directories(ferry_records PUBLIC .)
target_link_libraries(ferry_records PUBLIC ferry_support)

# Loaded only by programs that are checked or profiled, or that need a source line from DWARF.
file(GLOB sources CONFIGURE_DEPENDS *.cpp check/*.cpp debuginfo/*.cpp profile/*.cpp)
add_library(ferry_analysis SHARED ${sources})
target_link_libraries(ferry_analysis PRIVATE ferry_records PkgConfig::libdw)
target_compile_options(ferry_analysis PRIVATE -fno-plt -ftls-model=initial-exec -fno-builtin-malloc)
# For a guard zone GCC would use `rep stos`, which takes several times as long as the C library.
target_compile_options(ferry_analysis PRIVATE -fno-builtin-memset)
target_link_options(ferry_analysis PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL LINKER:-z,nodelete,-z,defs
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(ferry_analysis PROPERTIES OUTPUT_NAME ferry-analysis LIBRARY_OUTPUT_DIRECTORY ${runtime_dir}
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map INTERPROCEDURAL_OPTIMIZATION ${FERRY_LTO})

# Each hook must be the frame that its caller calls, in any kind of build.
add_library(ferry_hooks STATIC hooks/hooks.cpp hooks/copy_hooks.cpp)
target_include_directories(ferry_hooks PRIVATE .)
target_compile_options(ferry_hooks PRIVATE -O2 -g0 -fno-exceptions -fno-sanitize=all)
set_target_properties(ferry_hooks PROPERTIES OUTPUT_NAME ferry-hooks ARCHIVE_OUTPUT_DIRECTORY ${runtime_dir})
configure_file(hooks/check.specs ${runtime_dir}/check.specs COPYONLY)

# A pass for Clang and Flang, which supply LLVM's symbols when they load it.
file(GLOB sources CONFIGURE_DEPENDS instrument/*.cpp)
add_library(ferry_instrument MODULE ${sources})
target_include_directories(ferry_instrument PRIVATE .)
target_include_directories(ferry_instrument SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_options(ferry_instrument PRIVATE -O0 -g0 -fno-rtti -fno-sanitize=all)
set_target_properties(ferry_instrument PROPERTIES PREFIX "" OUTPUT_NAME ferry-instrument
                      LIBRARY_OUTPUT_DIRECTORY ${runtime_dir})

# GCC loads only a pass that was built for its own release, which the file's name gives.
execute_process(COMMAND gcc -print-file-name=plugin OUTPUT_VARIABLE gcc_plugin_dir OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND gcc -dumpversion OUTPUT_VARIABLE gcc_version)
if(gcc_version MATCHES "^12" AND EXISTS ${gcc_plugin_dir}/include/gcc-plugin.h)
  add_library(ferry_instrument_gcc MODULE instrument_gcc/plugin.cpp)
  target_include_directories(ferry_instrument_gcc PRIVATE .)
  target_include_directories(ferry_instrument_gcc SYSTEM PRIVATE ${gcc_plugin_dir}/include)
  target_compile_options(ferry_instrument_gcc PRIVATE -O0 -g0 -fno-rtti -fno-sanitize=all)
  set_target_properties(ferry_instrument_gcc PROPERTIES PREFIX "" OUTPUT_NAME ferry-instrument-gcc-12
                        LIBRARY_OUTPUT_DIRECTORY ${runtime_dir})
  add_dependencies(ferry_instrument ferry_instrument_gcc)
  install(TARGETS ferry_instrument_gcc DESTINATION ${FERRY_RUNTIME_DIR})
else()
  message(NOTICE "Without GCC 12's plugin headers, GCC's kernels are slower when built with --check")
endif()

install(TARGETS ferry_analysis ferry_hooks ferry_instrument DESTINATION ${FERRY_RUNTIME_DIR})
install(FILES hooks/check.specs DESTINATION ${FERRY_RUNTIME_DIR})
