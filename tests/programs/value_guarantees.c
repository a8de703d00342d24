/* Guarantees of the C API: allocation failure, stack and memory use, wild pointers, refusals, and unusual layouts.
 * test_value_guarantees.py builds it. */
#define _GNU_SOURCE
#include <float.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "value_check.h"

struct heap {
    long remaining_count; /* of allocations that succeed; negative for no limit */
    long live_count;
    size_t total_size;
};

static void *allocate_memory(void *context, size_t size, size_t alignment) {
    struct heap *heap = context;
    (void)alignment;
    if (heap->remaining_count-- == 0) return NULL;
    heap->live_count++;
    heap->total_size += size;
    return memset(malloc(size), 0xa5, size);
}

static void release_memory(void *context, void *memory) {
    ((struct heap *)context)->live_count -= memory != NULL;
    free(memory);
}

static struct heap heap = {.remaining_count = -1};
static const alvis_allocator allocator = {allocate_memory, release_memory, &heap};

static alvis_status decode_json(alvis_value value, const char *json) {
    const alvis_json_options options = {.release_replaced = 1, .allocator = &allocator};
    return alvis_from_json(value, json, strlen(json), &options, &error);
}

/* Returns 1 or 0, or -1 if alvis_equal fails. */
static int compare_values(alvis_value left, alvis_value right) {
    int is_equal = 0;
    return alvis_equal(left, right, &is_equal, NULL, &error) == ALVIS_OK ? is_equal : -1;
}

/* The caller frees the result. */
static char *create_array_json(const char *key, const char *element, size_t count) {
    char *json = malloc(strlen(key) + (strlen(element) + 1) * count + 8);
    char *end = json + sprintf(json, "{\"%s\":[", key);
    while (count-- != 0) end = stpcpy(stpcpy(end, element), ",");
    strcpy(end - 1, "]}");
    return json;
}

struct job {
    char *name;
    char **arguments;
    struct job *children;
    size_t child_count;
    struct job *next;
};
ALVIS_OWNS_POINTERS(struct job);
ALVIS_NULL_TERMINATED(struct job, arguments);
ALVIS_COUNT(struct job, children, child_count);

static void test_allocation_failure(void) {
    static const char json[] =
        "{\"name\":\"new\\n\",\"arguments\":[\"a\",\"b\",\"c\"],\"next\":{\"name\":\"n\",\"next\":{}},\"children\":"
        "[{\"name\":\"1\"},{},{},{},{},{},{},{},{\"name\":\"9\",\"children\":[{\"arguments\":[\"d\"]}]}]}";
    struct job job = {0}, original;
    CHECK(decode_json(V(job), "{\"name\":\"old\",\"children\":[{\"name\":\"child\"}],\"next\":{\"name\":\"x\"}}") ==
          ALVIS_OK);
    char *original_json = strdup(json_of(V(job)));
    memcpy(&original, &job, sizeof job);
    long live_count = heap.live_count, limit = 0;
    alvis_status status;
    for (; heap.remaining_count = limit, (status = decode_json(V(job), json)) == ALVIS_NO_MEMORY; limit++) {
        CHECK(heap.live_count == live_count && memcmp(&job, &original, sizeof job) == 0);
        CHECK_TEXT(json_of(V(job)), original_json);
    }
    CHECK(status == ALVIS_OK && limit >= 12 && job.child_count == 9);
    free(original_json);

    void *copy = NULL;
    live_count = heap.live_count;
    for (limit = 0; heap.remaining_count = limit, (status = alvis_copy(V(job), &copy, &allocator, &error)) != ALVIS_OK;
         limit++) {
        CHECK(heap.live_count == live_count && copy == NULL && status == ALVIS_NO_MEMORY);
        if (status != ALVIS_NO_MEMORY) return;
    }
    CHECK(limit >= 12 && compare_values(V(job), V(*(struct job *)copy)) == 1);
    heap.remaining_count = -1;
    CHECK(alvis_free(V(*(struct job *)copy), &allocator, &error) == ALVIS_OK && heap.live_count == live_count);

    /* A long list needs more traversal state than the inline storage holds. */
    for (int index = 0; index < 500; index++) {
        struct job *node = allocate_memory(&heap, sizeof *node, 1);
        *node = (struct job){.next = job.next};
        job.next = node;
    }
    live_count = heap.live_count;
    for (limit = 0; heap.remaining_count = limit, alvis_clear(V(job), &allocator, &error) == ALVIS_NO_MEMORY; limit++)
        CHECK(heap.live_count == live_count && job.name != NULL);
    CHECK(heap.live_count == 0 && job.name == NULL);
    heap.remaining_count = -1;
}

static struct {
    struct {
        double ratio;
        char label[8];
    } entries[1];
} crash_report = {{{0.25, "label"}}};

static void print_crash_report(int signal_number) {
    (void)signal_number;
    alvis_print(TEXT, V(crash_report), &(alvis_print_options){.plain_addresses = 1});
}

static void *round_trip_long_double(void *unused) {
    struct {
        long double value;
    } source = {-LDBL_MAX}, target = {0};
    CHECK(decode_json(V(target), json_of(V(source))) == ALVIS_OK && target.value == -LDBL_MAX);
    return unused;
}

/* This runs first, so that the signal handler makes the first call into Alvis. */
static void test_small_stacks(void) {
    const size_t guard_size = 1 << 20, stack_size = SIGSTKSZ;
    char *mapping = mmap(NULL, guard_size + stack_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(mapping, guard_size, PROT_NONE) == 0);
    CHECK(sigaltstack(&(stack_t){.ss_sp = mapping + guard_size, .ss_size = stack_size}, NULL) == 0);
    CHECK(sigaction(SIGUSR2, &(struct sigaction){.sa_handler = print_crash_report, .sa_flags = SA_ONSTACK}, NULL) == 0);
    raise(SIGUSR2);
    CHECK_TEXT(text_, "{.entries = {{.ratio = 0.25, .label = \"label\"}}}");

    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, 48 << 10) == 0);
    CHECK(pthread_create(&thread, &attributes, round_trip_long_double, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

struct span {
    int *values;
    size_t count;
};
ALVIS_COUNT(struct span, values, count);

static void test_wild_pointers(void) {
    const size_t page_size = sysconf(_SC_PAGESIZE);
    char *page = mmap(NULL, 2 * page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *guard = page + page_size;
    memset(page, 'x', page_size);
    CHECK(mprotect(guard, page_size, PROT_NONE) == 0);
    void *const addresses[] = {(void *)8, (void *)-8, (void *)0xdeadbeefdeadbee8, guard, guard - 8};
    for (size_t index = 0; index < sizeof addresses / sizeof *addresses; index++) {
        void *address = addresses[index];
        struct {
            struct job job;
            struct span span, overflowing_span;
            const char *text;
            struct span *pointer;
        } wild = {
            {address, address, address, 3, address}, {address, 100}, {address, SIZE_MAX / 4 + 2}, address, address};
        CHECK_HAS(print_with(V(wild), NULL), ".pointer = ");
        CHECK_HAS(print_deep(V(wild)), ".pointer = ");
    }
}

enum phase { STOPPED, STARTING, RUNNING };
enum permission { READ = 1, WRITE = 2, EXECUTE = 4 };

static void test_integer_formats(void) {
    struct {
        unsigned mask;
        int offset;
        uint64_t maximum;
        double ratio;
    } registers = {0xbeef, -16, UINT64_MAX, 0.5};
    CHECK_TEXT(print_with(V(registers), &(alvis_print_options){.hexadecimal = 1}),
               "{.mask = 0xbeef, .offset = -0x10, .maximum = 0xffffffffffffffff, .ratio = 0.5}");
    enum phase phase = 3;
    enum permission permission = 3;
    CHECK(strchr(print_with(V(phase), NULL), '|') == NULL);
    PRINTS(permission, "READ | WRITE");
#if __BITINT_MAXWIDTH__ >= 256
    struct {
        _BitInt(256) total;
    } source = {-((_BitInt(256))1 << 130)}, target = {0};
    CHECK_TEXT(json_of(V(source)), "{\"total\":-1361129467683753853853498429727072845824}");
    CHECK(decode_json(V(target), text_) == ALVIS_OK && target.total == source.total);
#endif
}

struct link {
    struct link *peer;
};
struct unannotated {
    int *samples;
    char *bytes;
    struct link link;
};

static void check_refusal(alvis_status status, int line) {
    check_that(status == ALVIS_NEEDS_ANNOTATION, alvis_status_text(status), line);
    const char *const members[] = {"(struct unannotated, samples", "(struct unannotated, bytes", "(struct link, peer"};
    for (int index = 0; index < 3; index++)
        check_text(strstr(error.message, members[index]) ? members[index] : error.message, members[index], line);
}

/* Two other translation units define unrelated structs with this tag. */
struct session;

static void test_refusals(void) {
    int left_samples[] = {4, 5}, right_samples[] = {4, 6}, is_equal;
    char left_bytes[] = {'a'}, right_bytes[] = {'a'};
    struct link left_peer = {0}, right_peer = {0};
    struct unannotated left = {left_samples, left_bytes, {&left_peer}}, alias = left, empty = {0};
    struct unannotated right = {right_samples, right_bytes, {&right_peer}};
    uint64_t hash;
    void *copy;
    check_refusal(alvis_equal(V(left), V(right), &is_equal, NULL, &error), __LINE__);
    check_refusal(alvis_print_diff(TEXT, V(left), V(right), NULL, &error), __LINE__);
    check_refusal(alvis_hash(V(left), &hash, NULL, &error), __LINE__);
    check_refusal(alvis_copy(V(left), &copy, NULL, &error), __LINE__);
    check_refusal(alvis_clear(V(left), NULL, &error), __LINE__);
    check_refusal(alvis_free(V(left), NULL, &error), __LINE__);
    check_refusal(alvis_to_json(TEXT, V(left), NULL, &error), __LINE__);
    check_refusal(decode_json(V(empty), "{\"samples\":1}"), __LINE__);
    CHECK(empty.samples == NULL && compare_values(V(left), V(alias)) == 1);
    CHECK_HAS(print_with(V(left), NULL), ".bytes = (void *)0x");

    struct client {
        struct session *session;
    } client = {(struct session *)left_samples};
    CHECK(alvis_to_json(TEXT, V(client), NULL, &error) != ALVIS_OK);
    CHECK(strstr(print_deep(V(client)), "unrelated") == NULL);
}

struct packet {
    unsigned size;
    short payload[1];
};
ALVIS_COUNT(struct packet, payload, size);

struct table {
    int log_size;
    int *slots;
    short *begin, *end;
};
ALVIS_COUNT(struct table, slots, 1 << log_size);
ALVIS_COUNT(struct table, begin, end - begin);

static void test_arrays(void) {
    struct {
        char text[12];
    } stale = {"ab\0secret"}, clean = stale;
    memset(clean.text + 2, 0, 10);
    uint64_t stale_hash = 0, clean_hash = 1;
    alvis_hash(V(stale), &stale_hash, NULL, NULL);
    alvis_hash(V(clean), &clean_hash, NULL, NULL);
    CHECK(compare_values(V(stale), V(clean)) == 1 && stale_hash == clean_hash);
    CHECK_TEXT(json_of(V(stale)), "{\"text\":\"ab\"}");
    PRINTS(stale, "{.text = \"ab\"}");

    struct packet *packet = malloc(sizeof *packet + 4 * sizeof(short)), *copy = NULL;
    packet->size = 4;
    memcpy((char *)packet + offsetof(struct packet, payload), (short[]){1, 2, 3, 4}, 4 * sizeof(short));
    CHECK(alvis_copy(V(*packet), (void **)&copy, NULL, &error) == ALVIS_OK);
    CHECK_HAS(json_of(V(*copy)), "\"payload\":[1,2,3,4]");
    free(copy);
    free(packet);

    short shorts[] = {7, 8, 9};
    struct table table = {1, (int[]){5, 6, 0}, shorts, shorts + 3};
    CHECK_HAS(json_of(V(table)), "\"slots\":[5,6],\"begin\":[7,8,9]");

    struct {
        int before;
        char marker[0];
        int after;
    } marked = {.before = 1, .after = 2};
    CHECK_HAS(json_of(V(marked)), "\"after\":2}");
}

static void test_extreme_exponents(void) {
    const char *const texts[] = {"0.002e309", "0e999", "3e-500", "1e-77777777777", "1.7976931348623157e308"};
    double real;
    for (size_t index = 0; index < sizeof texts / sizeof *texts; index++) {
        real = -1;
        decode_json(V(real), texts[index]);
        check_that(real == strtod(texts[index], NULL), texts[index], __LINE__);
    }
    CHECK(decode_json(V(real), "2e308") == ALVIS_OUT_OF_RANGE);
}

struct block_list {
    struct {
        int words[8192];
    } *blocks;
    size_t count;
};
ALVIS_COUNT(struct block_list, blocks, count);

struct fork {
    struct fork *branches[2];
};
ALVIS_OWNED(struct fork, branches);

static long get_peak_memory_kib(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void test_resource_use(void) {
    struct block_list list = {0};
    char *json = create_array_json("blocks", "true", 20000);
    heap.total_size = 0;
    CHECK(decode_json(V(list), json) != ALVIS_OK && heap.total_size < 1 << 20);
    free(json);

    /* The result takes 11,719 KiB. Growth may hold two buffers at once. */
    struct span span = {0};
    json = create_array_json("values", "1", 3000000);
    const long initial_kib = get_peak_memory_kib();
    CHECK(alvis_from_json(V(span), json, strlen(json), NULL, &error) == ALVIS_OK && span.count == 3000000);
    CHECK(get_peak_memory_kib() - initial_kib < 3 * 11719);
    free(span.values);
    free(json);

    /* The complete output would have 2^50 objects. */
    struct fork forks[51] = {0};
    for (int index = 0; index < 50; index++) forks[index] = (struct fork){{&forks[index + 1], &forks[index + 1]}};
    CHECK(alvis_to_json(TEXT, V(forks[0]), NULL, &error) == ALVIS_TRUNCATED);
}

#ifdef __x86_64__
static volatile uint32_t volatile_word;
static _Atomic uint32_t atomic_word;
static volatile sig_atomic_t torn_count, step_count;

static void check_words(int signal_number) {
    (void)signal_number;
    step_count++;
    torn_count +=
        (volatile_word != 0 && volatile_word != UINT32_MAX) || (atomic_word != 0 && atomic_word != UINT32_MAX);
}

/* The trap flag raises SIGTRAP after each instruction, so the handler sees any partial store. */
static void test_single_stores(void) {
    const alvis_value volatile_value = V(volatile_word), atomic_value = V(atomic_word);
    signal(SIGTRAP, check_words);
    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | 0x100);
    alvis_set_uint(volatile_value, "", UINT32_MAX);
    alvis_set_uint(atomic_value, "", UINT32_MAX);
    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~0x100ull);
    CHECK(step_count > 0 && torn_count == 0 && volatile_word == UINT32_MAX && atomic_word == UINT32_MAX);
}
#endif

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    alarm(60);
    test_small_stacks();
    test_allocation_failure();
    test_integer_formats();
    test_refusals();
    test_arrays();
    test_extreme_exponents();
    test_resource_use();
    test_wild_pointers();
#ifdef __x86_64__
    test_single_stores();
#endif
    return CHECK_RESULT();
}
