// The loader beside libbpf, on the same content: the kernel's BTF. bench/run.py names the two files.
#include <algorithm>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>
#include <bpf/btf.h>

#include <alvis/alvis.h>

namespace {

const char *input(const char *variable) {
    const char *path = std::getenv(variable);
    if (path == nullptr) std::exit((std::fprintf(stderr, "set %s, or use bench/run.py\n", variable), 2));
    return path;
}

class Kernel {
public:
    Kernel() {
        if (alvis_open_file(&db, input("ALVIS_BENCH_DATA")) != ALVIS_OK || types == nullptr) std::abort();
        for (uint32_t id = 1; id < btf__type_cnt(types); id++) {
            const btf_type *type = btf__type_by_id(types, id);
            if (type->name_off != 0 && btf_is_struct(type))
                structs.emplace_back(btf__name_by_offset(types, type->name_off));
            if (btf_is_func(type)) functions.emplace_back(btf__name_by_offset(types, type->name_off));
        }
        std::ranges::shuffle(structs, std::mt19937(1));
        std::ranges::shuffle(functions, std::mt19937(1));
    }
    Kernel(const Kernel &) = delete;
    Kernel &operator=(const Kernel &) = delete;
    ~Kernel() {
        alvis_close(&db);
        btf__free(types);
    }

    alvis_db db{};
    btf *types = btf__parse(input("ALVIS_BENCH_BTF"), nullptr);
    std::vector<std::string> structs; // all of them, so that no cache holds the answer
    std::vector<std::string> functions;
};

template <class Find>
void find_each(benchmark::State &state, const std::vector<std::string> &names, Find find) {
    std::size_t next = 0;
    for ([[maybe_unused]] auto iteration : state) {
        benchmark::DoNotOptimize(find(names[next].c_str()));
        if (++next == names.size()) next = 0;
    }
}

void open_alvis(benchmark::State &state) {
    const char *path = input("ALVIS_BENCH_DATA");
    for ([[maybe_unused]] auto iteration : state) {
        alvis_db db;
        if (alvis_open_file(&db, path) != ALVIS_OK) state.SkipWithError("cannot open");
        alvis_close(&db);
    }
}

void open_libbpf(benchmark::State &state) {
    const char *path = input("ALVIS_BENCH_BTF");
    for ([[maybe_unused]] auto iteration : state) btf__free(btf__parse(path, nullptr));
}

void open_self(benchmark::State &state) {
    for ([[maybe_unused]] auto iteration : state) {
        alvis_db db;
        if (alvis_open_self(&db) != ALVIS_OK) state.SkipWithError("not embedded");
    }
}

void find_type_alvis(benchmark::State &state) {
    Kernel kernel;
    for (std::string &name : kernel.structs) name.insert(0, "struct ");
    alvis_type type;
    find_each(state, kernel.structs, [&](const char *name) { return alvis_find_type(&kernel.db, name, &type); });
}

void find_type_libbpf(benchmark::State &state) {
    const Kernel kernel;
    find_each(state, kernel.structs,
              [&](const char *name) { return btf__find_by_name_kind(kernel.types, name, BTF_KIND_STRUCT); });
}

void find_function_alvis(benchmark::State &state) {
    const Kernel kernel;
    alvis_symbol symbol;
    find_each(state, kernel.functions,
              [&](const char *name) { return alvis_find_function(&kernel.db, name, &symbol); });
}

void find_function_libbpf(benchmark::State &state) {
    const Kernel kernel;
    find_each(state, kernel.functions,
              [&](const char *name) { return btf__find_by_name_kind(kernel.types, name, BTF_KIND_FUNC); });
}

void find_member(benchmark::State &state) {
    const Kernel kernel;
    alvis_type type;
    alvis_find_type(&kernel.db, "struct tcp_info", &type);
    alvis_member member;
    find_each(state, {"tcpi_state", "tcpi_rtt", "tcpi_snd_wnd"},
              [&](const char *name) { return alvis_find_member(type, name, &member); });
}

void type_of(benchmark::State &state) {
    for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(ALVIS_TYPE_OF(btf_member));
}

} // namespace

BENCHMARK(open_alvis);
BENCHMARK(open_libbpf);
BENCHMARK(open_self);
BENCHMARK(find_type_alvis);
BENCHMARK(find_type_libbpf);
BENCHMARK(find_function_alvis);
BENCHMARK(find_function_libbpf);
BENCHMARK(find_member);
BENCHMARK(type_of);
