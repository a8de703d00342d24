# What `alvis cc` needs beside it. share/alvis is this project cut down to the loader, which it builds for other
# targets. The build tree has the same folder, made of links.
set(alvis_loader_project CMakeLists.txt cmake format include loader)
file(MAKE_DIRECTORY ${alvis_BINARY_DIR}/share/alvis)
foreach(entry IN LISTS alvis_loader_project)
    file(CREATE_LINK ${alvis_SOURCE_DIR}/${entry} ${alvis_BINARY_DIR}/share/alvis/${entry} SYMBOLIC)
endforeach()

separate_arguments(compiler_words NATIVE_COMMAND "${CMAKE_CXX_COMPILER_ARG1}")
execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${compiler_words} -dumpmachine
    OUTPUT_VARIABLE triple OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(RELATIVE_PATH data_from_programs ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR})
file(RELATIVE_PATH libraries_from_programs ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(SOURCE converter/cli/cc.cpp TARGET_DIRECTORY alvis APPEND PROPERTY COMPILE_DEFINITIONS
    ALVIS_TRIPLE="${triple}"
    ALVIS_DATA_FROM_PROGRAMS="${data_from_programs}"
    ALVIS_LIBRARIES_FROM_PROGRAMS="${libraries_from_programs}")
