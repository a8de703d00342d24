file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(alvis_fuzz ${sources})
alvis_compile_options(alvis_fuzz)
# Type operations find element types in the program's own data, which fuzz.py embeds.
set_source_files_properties(values.cpp PROPERTIES COMPILE_OPTIONS "-g;-fstandalone-debug")
target_link_libraries(alvis_fuzz PRIVATE alvis_converter)
target_link_options(alvis_fuzz PRIVATE -fsanitize=fuzzer)
