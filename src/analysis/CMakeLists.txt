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
set_target_properties(ferry_hooks PROPERTIES OUTPUT_NAME ferry-hooks UNITY_BUILD OFF
                      ARCHIVE_OUTPUT_DIRECTORY ${runtime_dir})
configure_file(hooks/check.specs ${runtime_dir}/check.specs COPYONLY)

# A pass for Clang and Flang, which supply LLVM's symbols when they load it.
file(GLOB sources CONFIGURE_DEPENDS instrument/*.cpp)
add_library(ferry_instrument MODULE ${sources})
target_include_directories(ferry_instrument PRIVATE .)
target_include_directories(ferry_instrument SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_options(ferry_instrument PRIVATE -O0 -g0 -fno-rtti -fno-sanitize=all)
set_target_properties(ferry_instrument PROPERTIES PREFIX "" OUTPUT_NAME ferry-instrument
                      LIBRARY_OUTPUT_DIRECTORY ${runtime_dir})

ferry_add_gcc_plugin(instrument instrument_gcc/plugin.cpp)

install(TARGETS ferry_analysis ferry_hooks ferry_instrument DESTINATION ${FERRY_RUNTIME_DIR})
install(FILES hooks/check.specs DESTINATION ${FERRY_RUNTIME_DIR})
