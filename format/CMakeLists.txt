pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)

add_library(alvis_format STATIC image_writer.cpp key_sort.cpp text_order.cpp text_tables.cpp)
alvis_compile_options(alvis_format)
target_include_directories(alvis_format SYSTEM PUBLIC ${xxhash_INCLUDE_DIRS})
