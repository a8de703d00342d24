# The optional layers. One that needs a library is built where that library is found, so that the loader alone needs
# nothing but a compiler. The converter's build requires them all.
find_path(ALVIS_XXHASH_INCLUDE_DIR xxhash.h)
if(ALVIS_XXHASH_INCLUDE_DIR)
    target_sources(alvis_loader_objects PRIVATE verify/verify.cpp)
    set_source_files_properties(verify/verify.cpp PROPERTIES COMPILE_OPTIONS "-idirafter;${ALVIS_XXHASH_INCLUDE_DIR}")
endif()

# Adds a directory's sources to the loader. HOT names those that run for every member of a value, which are worth -O2.
function(alvis_add_layer directory)
    cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "HEADERS;HOT")
    file(GLOB sources CONFIGURE_DEPENDS ${directory}/*.cpp)
    target_sources(alvis_loader_objects PRIVATE ${sources})
    list(TRANSFORM layer_HEADERS PREPEND -idirafter)
    set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_OPTIONS ${layer_HEADERS})
    # Vectorised copies of fields that were just stored one by one would stall.
    list(TRANSFORM layer_HOT REPLACE ".+" "${directory}/\\0.cpp")
    set_property(SOURCE ${layer_HOT} APPEND PROPERTY COMPILE_OPTIONS -O2 -fno-tree-slp-vectorize -falign-functions=1)
    # By default gcc clears and copies small structs with string instructions, which are slow to start.
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT CMAKE_CROSSCOMPILING)
        set_property(SOURCE ${layer_HOT} APPEND PROPERTY COMPILE_OPTIONS -mstringop-strategy=vector_loop
            -fno-align-jumps -fno-align-loops)
    endif()
endfunction()

# These libraries are only headers, so the host's copies serve any target.
file(GLOB dragonbox_folders /usr/include/dragonbox-* /usr/local/include/dragonbox-*)
find_path(ALVIS_DRAGONBOX_INCLUDE_DIR dragonbox/dragonbox.h PATHS ${dragonbox_folders} CMAKE_FIND_ROOT_PATH_BOTH)
find_path(ALVIS_FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h PATHS /usr/include CMAKE_FIND_ROOT_PATH_BOTH)
if(ALVIS_DRAGONBOX_INCLUDE_DIR)
    alvis_add_layer(support HEADERS ${ALVIS_DRAGONBOX_INCLUDE_DIR}
        HOT float_format number number_format number_store output_buffer)
    alvis_add_layer(plan HOT local_cursor plan_cache scalar_store value_cursor)
    alvis_add_layer(abi HOT itanium)
    alvis_add_layer(object HOT allocation_graph block_set dependents lifetime object_builder sequence_builder undo_log)
    alvis_add_layer(operations HOT access compare compare_entries compare_pointers copy each get get_text hash
        print_deep print_leaves printer set value)
    if(ALVIS_FAST_FLOAT_INCLUDE_DIR)
        alvis_add_layer(serialize HOT entry_order key_table)
        alvis_add_layer(serialize/json HEADERS ${ALVIS_DRAGONBOX_INCLUDE_DIR} ${ALVIS_FAST_FLOAT_INCLUDE_DIR}
            HOT base64 decode encode float_writer json_reader json_scalars json_writer number_reader scanner)
    endif()
endif()

# Calls are a library of their own, so that libalvis.so does not bring libffi to every program.
# A cross build must be told where the target's libffi is, since a search could find the host's.
if(NOT CMAKE_CROSSCOMPILING)
    find_path(ALVIS_FFI_INCLUDE_DIR ffi.h PATH_SUFFIXES ffi)
    find_library(ALVIS_FFI_LIBRARY ffi)
endif()
if(ALVIS_DRAGONBOX_INCLUDE_DIR AND ALVIS_FFI_INCLUDE_DIR AND ALVIS_FFI_LIBRARY)
    add_library(alvis_call STATIC call/call.cpp call/contents.cpp call/ffi_types.cpp)
    add_library(alvis::call ALIAS alvis_call)
    alvis_compile_options(alvis_call)
    target_compile_options(alvis_call PRIVATE $<TARGET_PROPERTY:alvis_loader_objects,COMPILE_OPTIONS>)
    target_include_directories(alvis_call SYSTEM PRIVATE ${ALVIS_FFI_INCLUDE_DIR})
    target_link_libraries(alvis_call INTERFACE alvis_loader ${ALVIS_FFI_LIBRARY})
    set_target_properties(alvis_call PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
        INTERPROCEDURAL_OPTIMIZATION OFF LINKER_LANGUAGE C OUTPUT_NAME alvis-call EXPORT_NAME call
        ARCHIVE_OUTPUT_DIRECTORY ${alvis_BINARY_DIR}/lib)
endif()
