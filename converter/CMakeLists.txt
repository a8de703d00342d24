find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET GLOBAL libdw libelf)
pkg_check_modules(libisal REQUIRED IMPORTED_TARGET GLOBAL libisal)
pkg_check_modules(libmd REQUIRED IMPORTED_TARGET GLOBAL libmd)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
list(REMOVE_ITEM sources ${cli_sources})

# The loader is built for size, but a report makes millions of queries. These files are built again as one, with the
# reading of cells inlined; the linker then has no use for their members of libalvis.a.
get_target_property(query_sources alvis_loader_objects SOURCES)
list(FILTER query_sources INCLUDE REGEX "/(core/(data|types|lists|names|symbols)|speller)\\.cpp$")
add_library(alvis_queries OBJECT ${query_sources})
alvis_compile_options(alvis_queries)
set_target_properties(alvis_queries PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(alvis_queries PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-finline-limit=400;--param=inline-unit-growth=400>")

add_library(alvis_converter STATIC ${sources} $<TARGET_OBJECTS:alvis_queries>)
alvis_compile_options(alvis_converter)
target_link_libraries(alvis_converter
    PUBLIC alvis_dedup alvis_format alvis_zstd alvis_loader fmt::fmt PkgConfig::libdw
    PRIVATE PkgConfig::libisal PkgConfig::libmd PkgConfig::zstd)
# Finding an entry by its offset counts bits, and every x86-64 processor since 2008 has the instruction.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    target_compile_options(alvis_converter PRIVATE -mpopcnt)
endif()

add_executable(alvis ${cli_sources})
add_executable(alvis::alvis ALIAS alvis)
alvis_compile_options(alvis)
set_target_properties(alvis PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${alvis_BINARY_DIR}/bin)
target_compile_definitions(alvis PRIVATE ALVIS_VERSION="${PROJECT_VERSION}")
target_link_libraries(alvis PRIVATE alvis_converter CLI11::CLI11)
