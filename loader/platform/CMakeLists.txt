if(WIN32)
    target_sources(alvis_loader_objects PRIVATE pe.cpp windows_file.cpp windows_pages.cpp)
    # On Windows, longjmp and exceptions need unwind data for every frame that they pass.
    target_compile_options(alvis_loader_objects PRIVATE -fasynchronous-unwind-tables)
    # The DLL exports whatever is not hidden.
    set_target_properties(alvis_loader_objects PROPERTIES CXX_VISIBILITY_PRESET default)
    set_target_properties(alvis_loader_shared PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${alvis_BINARY_DIR}/bin)
elseif(APPLE)
    target_sources(alvis_loader_objects PRIVATE macho.cpp posix_file.cpp posix_pages.cpp)
else()
    target_sources(alvis_loader_objects PRIVATE elf.cpp posix_file.cpp posix_pages.cpp)
    # Lazy binding saves the vector registers on the stack, which a signal handler's cannot spare.
    target_compile_options(alvis_loader_objects PRIVATE -fno-plt)
    target_link_options(alvis_loader_shared PRIVATE LINKER:--no-undefined LINKER:--as-needed LINKER:-Bsymbolic-functions)
endif()
