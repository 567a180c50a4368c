# Linked as Clang links an image for the CPU device. Its OpenMP imports are left for the plugin to bind.
add_library(host_test_image MODULE image/image.cpp)
set_target_properties(host_test_image PROPERTIES CXX_VISIBILITY_PRESET protected)
target_link_options(host_test_image PRIVATE LINKER:-Bsymbolic)

ferry_add_unit_test(host_tests ferry_host_plugin)
target_compile_definitions(host_tests PRIVATE TEST_IMAGE="$<TARGET_FILE:host_test_image>")
add_dependencies(host_tests host_test_image)
