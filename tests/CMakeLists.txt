# A build for fuzzing has sanitizers in its flags, and makes nothing else.
if(ALVIS_FUZZ)
    add_subdirectory(fuzz)
    return()
endif()

find_package(Catch2 REQUIRED)
find_program(ALVIS_PYTEST NAMES pytest-3 pytest REQUIRED)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(alvis_unit_tests ${unit_sources})
alvis_compile_options(alvis_unit_tests)
target_link_libraries(alvis_unit_tests PRIVATE alvis_converter Catch2::Catch2WithMain)
target_compile_definitions(alvis_unit_tests PRIVATE CATCH_MAJOR=${Catch2_VERSION_MAJOR}
    ALVIS_SOURCE_DIR="${alvis_SOURCE_DIR}")
add_test(NAME unit COMMAND alvis_unit_tests)

add_test(NAME scenarios COMMAND ${ALVIS_PYTEST} -q -n auto ${CMAKE_CURRENT_SOURCE_DIR}/scenarios)
set_tests_properties(scenarios PROPERTIES ENVIRONMENT ALVIS_BUILD=${alvis_BINARY_DIR} TIMEOUT 3000)
