# alvis::alvis for a project that has us as a subdirectory and does not build the program with its own compiler.
if(NOT ALVIS_EXECUTABLE AND NOT CMAKE_CROSSCOMPILING)
    return()
endif()
add_executable(alvis::alvis IMPORTED GLOBAL)
if(ALVIS_EXECUTABLE)
    set_target_properties(alvis::alvis PROPERTIES IMPORTED_LOCATION ${ALVIS_EXECUTABLE})
    return()
endif()

# A second build, with the host's compiler. It is made only if something calls alvis_embed.
include(ExternalProject)
set(host_build ${alvis_BINARY_DIR}/host)
set(host_cmake ${CMAKE_COMMAND} -E env)
foreach(name CC CXX CFLAGS CXXFLAGS LDFLAGS CMAKE_TOOLCHAIN_FILE PKG_CONFIG PKG_CONFIG_LIBDIR PKG_CONFIG_PATH
        PKG_CONFIG_SYSROOT_DIR)
    list(APPEND host_cmake --unset=${name})
endforeach()
list(APPEND host_cmake ${CMAKE_COMMAND})
ExternalProject_Add(alvis_for_host SOURCE_DIR ${alvis_SOURCE_DIR} BINARY_DIR ${host_build} EXCLUDE_FROM_ALL ON
    CONFIGURE_COMMAND ${host_cmake} -S <SOURCE_DIR> -B <BINARY_DIR> -DBUILD_TESTING=OFF
    BUILD_COMMAND ${host_cmake} --build <BINARY_DIR> --target alvis --parallel 2
    BUILD_BYPRODUCTS ${host_build}/bin/alvis INSTALL_COMMAND "")
set_target_properties(alvis::alvis PROPERTIES IMPORTED_LOCATION ${host_build}/bin/alvis)
add_dependencies(alvis::alvis alvis_for_host)
