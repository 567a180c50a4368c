cmake_minimum_required(VERSION 3.20)
project(Consumer LANGUAGES C)
find_package(Ferry REQUIRED)

add_executable(by-function ../which-runtime.c)
ferry_offload(by-function)

add_executable(by-target ../which-runtime.c)
target_compile_options(by-target PRIVATE -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu)
target_link_libraries(by-target PRIVATE Ferry::runtime -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu)

enable_testing()
add_test(NAME by-tool COMMAND Ferry::ferry run -- $<TARGET_FILE:by-target>)
