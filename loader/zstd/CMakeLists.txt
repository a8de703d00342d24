# A library of its own, so that libalvis.so needs no zstd.
find_path(ALVIS_ZSTD_INCLUDE_DIR zstd.h)
find_library(ALVIS_ZSTD_LIBRARY zstd)
if(NOT ALVIS_ZSTD_INCLUDE_DIR OR NOT ALVIS_ZSTD_LIBRARY OR NOT ALVIS_XXHASH_INCLUDE_DIR)
    return()
endif()

add_library(alvis_zstd STATIC unpack.cpp)
add_library(alvis::zstd ALIAS alvis_zstd)
alvis_compile_options(alvis_zstd)
set_target_properties(alvis_zstd PROPERTIES OUTPUT_NAME alvis-zstd EXPORT_NAME zstd LINKER_LANGUAGE C
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden ARCHIVE_OUTPUT_DIRECTORY ${alvis_BINARY_DIR}/lib)
target_compile_options(alvis_zstd PRIVATE -O2 -g0 -fno-lto -fno-exceptions -fno-rtti
    "SHELL:-idirafter ${ALVIS_ZSTD_INCLUDE_DIR}" "SHELL:-idirafter ${ALVIS_XXHASH_INCLUDE_DIR}")
target_link_libraries(alvis_zstd INTERFACE alvis_loader ${ALVIS_ZSTD_LIBRARY})
