// Printing beside snprintf and libbpf, and the deep operations on lists of growing length.
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>
#include <bpf/btf.h>

#include <alvis/alvis.h>

struct Five {
    int y = -10;
    char c = 'a';
    double pi = 3.141592653589793;
    double e = 2.718281828459045;
    short zero = 0;
};

namespace {

struct Node {
    int value;
    double weight;
    Node *next;
};
ALVIS_OWNED(Node, next);

// As C makes it, with no type operations.
template <class Object>
alvis_value value_of(Object &object) {
    return alvis_value_of(ALVIS_TYPE_OF(Object), &object);
}

void require(benchmark::State &state, bool holds) {
    if (!holds) state.SkipWithError("the operation failed");
}

void five_fields_alvis(benchmark::State &state) {
    Five five;
    char text[256];
    const alvis_print_options options{.declare = "t"};
    for ([[maybe_unused]] auto round : state)
        require(state, alvis_print(alvis_to_buffer(text, sizeof text, nullptr), value_of(five), &options) == ALVIS_OK);
}
BENCHMARK(five_fields_alvis);

void five_fields_snprintf(benchmark::State &state) {
    Five five;
    char text[256];
    for ([[maybe_unused]] auto round : state) {
        benchmark::DoNotOptimize(five);
        require(state, snprintf(text, sizeof text,
                                "struct Five t = {.y = %d, .c = '%c', .pi = %.17g, .e = %.17g, .zero = %d};\n", five.y,
                                five.c, five.pi, five.e, five.zero) > 0);
    }
}
BENCHMARK(five_fields_snprintf);

// No member is zero, since libbpf leaves those out.
std::vector<unsigned char> busy_bytes() {
    std::vector<unsigned char> bytes(1024);
    std::mt19937 random(1);
    for (unsigned char &byte : bytes) byte = static_cast<unsigned char>(random() | 0x13);
    return bytes;
}

void tcp_info_alvis(benchmark::State &state) {
    const char *path = getenv("ALVIS_BENCH_DATA");
    alvis_db db;
    alvis_type type;
    alvis_open_file(&db, path != nullptr ? path : "");
    alvis_find_type(&db, "struct tcp_info", &type);
    std::vector<unsigned char> bytes = busy_bytes();
    const alvis_value value = alvis_value_view(type, bytes.data(), bytes.size());
    char text[8192];
    for ([[maybe_unused]] auto round : state)
        require(state, alvis_print(alvis_to_buffer(text, sizeof text, nullptr), value, nullptr) == ALVIS_OK);
    alvis_close(&db);
}
BENCHMARK(tcp_info_alvis);

void tcp_info_libbpf(benchmark::State &state) {
    struct Buffer {
        char text[8192];
        size_t size;
    } buffer{};
    const auto append = [](void *context, const char *format, va_list arguments) {
        auto &to = *static_cast<Buffer *>(context);
        to.size += static_cast<size_t>(vsnprintf(to.text + to.size, sizeof to.text - to.size, format, arguments));
    };
    const char *path = getenv("ALVIS_BENCH_BTF");
    btf *types = btf__parse(path != nullptr ? path : "", nullptr);
    if (types == nullptr) return require(state, false);
    btf_dump *dump = btf_dump__new(types, append, &buffer, nullptr);
    const auto id = static_cast<uint32_t>(btf__find_by_name_kind(types, "tcp_info", BTF_KIND_STRUCT));
    const std::vector<unsigned char> bytes = busy_bytes();
    btf_dump_type_data_opts options{};
    options.sz = sizeof options;
    options.compact = true;
    for ([[maybe_unused]] auto round : state) {
        buffer.size = 0;
        require(state, btf_dump__dump_type_data(dump, id, bytes.data(), bytes.size(), &options) > 0);
    }
    btf_dump__free(dump);
    btf__free(types);
}
BENCHMARK(tcp_info_libbpf);

Node *make_list(int64_t length) {
    Node *head = nullptr;
    for (int index = 0; index < length; index++) head = new (malloc(sizeof(Node))) Node{index, 0.5, head};
    return head;
}

int discard(void *, const char *, size_t) { return 0; }

// `operate` gets two equal lists, and may replace the second.
template <class Operate>
void list(benchmark::State &state, Operate operate) {
    Node *one = make_list(state.range());
    Node *other = make_list(state.range());
    for ([[maybe_unused]] auto round : state) require(state, operate(state, one, other) == ALVIS_OK);
    alvis_free(value_of(*one), nullptr, nullptr);
    alvis_free(value_of(*other), nullptr, nullptr);
}

alvis_status equal(benchmark::State &, Node *one, Node *&other) {
    int is_equal = 0;
    alvis_equal(value_of(*one), value_of(*other), &is_equal, nullptr, nullptr);
    return is_equal != 0 ? ALVIS_OK : ALVIS_NOT_FOUND;
}

alvis_status hash(benchmark::State &, Node *one, Node *&) {
    uint64_t result = 0;
    return alvis_hash(value_of(*one), &result, nullptr, nullptr);
}

alvis_status copy(benchmark::State &state, Node *one, Node *&other) {
    state.PauseTiming();
    alvis_free(value_of(*other), nullptr, nullptr);
    state.ResumeTiming();
    void *made = nullptr;
    const alvis_status status = alvis_copy(value_of(*one), &made, nullptr, nullptr);
    other = static_cast<Node *>(made);
    return status;
}

alvis_status release(benchmark::State &state, Node *, Node *&other) {
    const alvis_status status = alvis_free(value_of(*other), nullptr, nullptr);
    state.PauseTiming();
    other = make_list(state.range());
    state.ResumeTiming();
    return status;
}

alvis_status print(benchmark::State &, Node *one, Node *&) {
    return alvis_print_deep(alvis_to_callback(discard, nullptr), value_of(*one), nullptr);
}

alvis_status json(benchmark::State &, Node *one, Node *&) {
    return alvis_to_json(alvis_to_callback(discard, nullptr), value_of(*one), nullptr, nullptr);
}

#define LIST_BENCHMARK(name)                                                                                           \
    BENCHMARK_CAPTURE(list, name, name)->Arg(100'000)->Arg(1'000'000)->Unit(benchmark::kMillisecond)
LIST_BENCHMARK(equal);
LIST_BENCHMARK(hash);
LIST_BENCHMARK(copy);
LIST_BENCHMARK(release);
LIST_BENCHMARK(print);
LIST_BENCHMARK(json);

} // namespace
