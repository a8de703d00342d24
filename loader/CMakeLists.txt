# The loader needs no C++ runtime, so that `cc ... -lalvis` links it. Each file is a member of the archive, and a
# program gets only those that it calls.
file(GLOB core_sources CONFIGURE_DEPENDS core/*.cpp spell/*.cpp fingerprint/*.cpp names/*.cpp)
add_library(alvis_loader_objects OBJECT ${core_sources})
alvis_compile_options(alvis_loader_objects)
set_target_properties(alvis_loader_objects PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden INTERPROCEDURAL_OPTIMIZATION OFF)
# Without DWARF, the loader's types stay out of its users' data.
target_compile_options(alvis_loader_objects PRIVATE
    -Os -g0 -fno-lto -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-asynchronous-unwind-tables
    -ffunction-sections -fdata-sections)

add_library(alvis_loader STATIC $<TARGET_OBJECTS:alvis_loader_objects>)
add_library(alvis_loader_shared SHARED $<TARGET_OBJECTS:alvis_loader_objects>)
add_library(alvis::loader ALIAS alvis_loader)
add_library(alvis::loader_shared ALIAS alvis_loader_shared)
foreach(target alvis_loader alvis_loader_shared)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME alvis LINKER_LANGUAGE C
        ARCHIVE_OUTPUT_DIRECTORY ${alvis_BINARY_DIR}/lib LIBRARY_OUTPUT_DIRECTORY ${alvis_BINARY_DIR}/lib)
    target_include_directories(${target} INTERFACE
        $<BUILD_INTERFACE:${alvis_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
set_target_properties(alvis_loader_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

add_subdirectory(platform)
include(layers.cmake)
add_subdirectory(zstd)
