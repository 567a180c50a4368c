ferry_add_part(ferry_gpu DIRECTORIES ${CMAKE_CURRENT_SOURCE_DIR} USES ferry_support)
