#include "converter/cc/target_loader.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <thread>

#include <fmt/ranges.h>

#include "converter/support/error.hpp"
#include "converter/support/mapped_file.hpp"
#include "dedup/hash.hpp"

namespace alvis::cc {
namespace {

namespace fs = std::filesystem;

// Toolchains for one Linux machine differ in the vendor that they name, and in whether they add "-gnu".
std::string without_vendor(std::string triple) {
    const std::size_t system = triple.find("-linux");
    if (system == std::string::npos) return triple;
    triple.erase(triple.find('-'), system - triple.find('-'));
    return triple.ends_with("-gnu") ? triple.substr(0, triple.size() - 4) : triple;
}

// gcc's triple does not show these.
bool changes_abi(const std::string &flag) {
    return flag == "-m16" || flag == "-m31" || flag == "-m32" || flag == "-mx32" || flag == "-mbig-endian" ||
           flag == "-EB" || flag.starts_with("-mabi=") || flag.starts_with("-mfloat-abi=");
}

fs::path cache_root() {
    if (const char *cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && *cache == '/') return cache;
    if (const char *home = std::getenv("HOME"); home != nullptr && *home == '/') return fs::path(home) / ".cache";
    fail("there is no place to keep a cross-compiled loader; set XDG_CACHE_HOME to a folder");
}

uint64_t hash_of(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

uint64_t hash_of_files(const fs::path &folder) {
    uint64_t sum = 0;
    for (const fs::directory_entry &entry :
         fs::recursive_directory_iterator(folder, fs::directory_options::follow_directory_symlink))
        if (entry.is_regular_file()) sum += hash_of(as_text(MappedFile(entry).bytes()));
    return sum;
}

// CMake hands its flags to a shell.
std::string for_shell(const Words &flags) {
    std::string text;
    for (const std::string &flag : flags) {
        text += ' ';
        for (const char c : flag) {
            if (std::isalnum(c & 0xff) == 0 && std::string_view("-_=/.,+").find(c) == std::string_view::npos)
                text += '\\';
            text += c;
        }
    }
    return text;
}

// The build runs in another folder.
Words with_absolute_paths(Words words) {
    for (std::string &word : words) {
        const std::size_t start = word.starts_with("-B") ? 2 : word.find('=') + 1;
        std::error_code absent;
        if (const fs::path path = word.substr(start); path.has_parent_path() && fs::exists(path, absent))
            word.replace(start, std::string::npos, fs::absolute(path));
    }
    return words;
}

} // namespace

TargetLoader::TargetLoader(const Installation &installation, const Invocation &invocation)
    : installation_(installation), invocation_(invocation) {
    // The answer comes last, after any warnings.
    std::istringstream answer(capture(invocation.compiler + invocation.target_flags + Words{"-dumpmachine"}).text);
    for (std::string line; std::getline(answer, line);)
        if (!line.empty() && line.find_first_of(" /") == std::string::npos) triple_ = line;
}

bool TargetLoader::is_installed() const {
    return without_vendor(triple_) == without_vendor(installation_.triple) &&
           std::ranges::none_of(invocation_.target_flags, changes_abi);
}

bool TargetLoader::is_for_apple() const { return triple_.find("-apple-") != std::string::npos; }

fs::path TargetLoader::cache_folder() const {
    uint64_t key =
        mix(hash_of_files(installation_.sources), hash_of(capture(invocation_.compiler + Words{"--version"}).text));
    for (const std::string &flag : with_absolute_paths(invocation_.target_flags)) key = mix(key, hash_of(flag));
    return cache_root() / "alvis" / fmt::format("{}-{:016x}", triple_, key);
}

void TargetLoader::build_in(const fs::path &folder) const {
    const bool is_windows = triple_.find("mingw") != std::string::npos || triple_.find("windows") != std::string::npos;
    const std::string system = is_windows ? "Windows" : is_for_apple() ? "Darwin" : "Linux";
    const fs::path build = folder / "build";
    // The user's build is under way around us, and its settings are not meant for this one.
    Words cmake{"env", "PKG_CONFIG_LIBDIR=" + folder.string(), "cmake"};
    for (const char *name : {"MAKEFLAGS", "MFLAGS", "MAKELEVEL", "LDFLAGS", "PKG_CONFIG_PATH", "CMAKE_TOOLCHAIN_FILE",
                             "CMAKE_C_COMPILER_LAUNCHER", "CMAKE_CXX_COMPILER_LAUNCHER", "CMAKE_GENERATOR"})
        cmake.insert(cmake.begin() + 1, {"-u", name});
    Words configure{"-S",
                    installation_.sources,
                    "-B",
                    build,
                    "-DALVIS_CONVERTER=OFF",
                    "-DCMAKE_INSTALL_NAME_TOOL=true", // CMake demands one for Darwin, and an archive needs none
                    "-DCMAKE_SYSTEM_NAME=" + system,
                    "-DCMAKE_SYSTEM_PROCESSOR=" + triple_.substr(0, triple_.find('-')),
                    "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY"};
    // Either driver compiles both languages.
    for (const char *language : {"C", "CXX"}) {
        configure.push_back(
            fmt::format("-DCMAKE_{}_COMPILER={}", language, fmt::join(with_absolute_paths(invocation_.compiler), ";")));
        configure.push_back(
            fmt::format("-DCMAKE_{}_FLAGS={}", language, for_shell(with_absolute_paths(invocation_.target_flags))));
    }
    const std::string jobs = std::to_string(std::max(std::thread::hardware_concurrency(), 1U));
    fs::remove_all(build);
    Captured log = capture(cmake + configure);
    // The shared loader is of no use here, and may fail to link.
    if (log.status == 0) log = capture(cmake + Words{"--build", build, "-j", jobs, "--", "-k"});
    if (!fs::exists(build / "lib" / archive_name)) {
        std::ofstream(folder / "build.log") << log.text;
        fail("cannot build the loader for {}, which takes cmake, make and that target's C++ compiler; see {}", triple_,
             (folder / "build.log").string());
    }
    for (const fs::path &file : fs::directory_iterator(build / "lib"))
        if (file.filename().string().starts_with("libalvis-")) fs::rename(file, folder / file.filename());
    // Last, since it marks the folder as complete.
    fs::rename(build / "lib" / archive_name, folder / archive_name);
    fs::remove_all(build);
}

fs::path TargetLoader::archive() const {
    if (is_installed()) return installation_.archive;
    const fs::path folder = cache_folder();
    fs::path archive = folder / archive_name;
    if (fs::exists(archive)) return archive;
    std::error_code failure;
    fs::create_directories(folder, failure);
    // The links of a parallel build wait for the first.
    const FileDescriptor lock(open((folder / "lock").c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666));
    if (lock.get() < 0 || flock(lock.get(), LOCK_EX) != 0)
        throw FileError(folder.string(), "cannot keep a cross-compiled loader here; set XDG_CACHE_HOME to a folder");
    if (!fs::exists(archive)) build_in(folder);
    return archive;
}

} // namespace alvis::cc
