ferry_add_part(ferry_host_plugin DIRECTORIES ${CMAKE_CURRENT_SOURCE_DIR} USES ferry_support)
