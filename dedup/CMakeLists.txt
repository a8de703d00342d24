find_package(Threads REQUIRED)
find_package(tsl-robin-map REQUIRED)

add_library(alvis_dedup STATIC
    content_hash.cpp deduplicate.cpp flat_unit.cpp graph.cpp graph_writer.cpp harmonize.cpp interner.cpp link.cpp minimize.cpp
    parallel.cpp thread_pool.cpp unit.cpp)
alvis_compile_options(alvis_dedup)
target_include_directories(alvis_dedup SYSTEM PUBLIC ${xxhash_INCLUDE_DIRS})
target_link_libraries(alvis_dedup PUBLIC tsl::robin_map Threads::Threads)
