set(check ${PROJECT_SOURCE_DIR}/src/analysis/check)
ferry_add_unit_test(check_tests ferry_records)
target_sources(check_tests PRIVATE ${check}/heap.cpp ${check}/page_watch.cpp ${check}/sparse_bytes.cpp ${check}/turns.cpp)
