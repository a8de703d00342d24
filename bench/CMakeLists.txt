find_package(benchmark REQUIRED)
pkg_check_modules(libbpf REQUIRED IMPORTED_TARGET libbpf)

# Each is a program that reflects on itself.
function(alvis_add_benchmark name)
    add_executable(${name} ${ARGN})
    alvis_compile_options(${name})
    target_compile_options(${name} PRIVATE -g)
    target_link_libraries(${name} PRIVATE alvis::loader)
    add_dependencies(${name} alvis)
    add_custom_command(TARGET ${name} POST_BUILD COMMAND alvis embed --only-marked $<TARGET_FILE:${name}>)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp)
foreach(source ${sources})
    cmake_path(GET source STEM name)
    alvis_add_benchmark(${name} ${source})
    target_link_libraries(${name} PRIVATE benchmark::benchmark_main PkgConfig::libbpf)
endforeach()

alvis_add_benchmark(json_memory json/memory.cpp)
alvis_add_benchmark(json_ten_structs json/ten_structs.cpp)

# `./run simdjson` installs it. Debian 12's version has no string_builder.
find_package(simdjson CONFIG QUIET PATHS ${alvis_SOURCE_DIR}/build/simdjson NO_DEFAULT_PATH)
if(simdjson_FOUND)
    alvis_add_benchmark(json_throughput json/throughput.cpp json/report.cpp json/alvis_codec.cpp json/simdjson_codec.cpp)
    target_link_libraries(json_throughput PRIVATE simdjson::simdjson)
endif()
