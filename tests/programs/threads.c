/* Queries from several threads, while others load and unload a library that reflects on itself. */
#include <alvis/alvis.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

struct state {
    int count;
    char bytes[20];
} state;

#ifdef PLUGIN
int plugin_size(void) { return (int)alvis_type_size(ALVIS_TYPE_OF(state)); }
#else
enum { ROUNDS = 300, THREADS = 6 };

static void *query(void *unused) {
    for (int round = 0; round < ROUNDS; round++) {
        alvis_db db;
        alvis_symbol symbol;
        if (alvis_type_size(ALVIS_TYPE_OF(state)) != sizeof state) abort();
        if (alvis_open_address(&db, (const void *)&query) || alvis_find_function(&db, "query", &symbol)) abort();
        /* The first use of a record is remembered for all threads. */
        int64_t count;
        if (alvis_get_int(ALVIS_VALUE(state), "count", &count) || count != 0) abort();
    }
    return unused;
}

/* The sanitizer cannot see the dynamic linker's own lock. */
static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;

static void *load(void *path) {
    for (int round = 0; round < ROUNDS; round++) {
        pthread_mutex_lock(&loading);
        void *library = dlopen(path, RTLD_NOW);
        int (*size)(void) = (int (*)(void))dlsym(library, "plugin_size");
        pthread_mutex_unlock(&loading);
        if (size() != sizeof state) abort();
        pthread_mutex_lock(&loading);
        dlclose(library);
        pthread_mutex_unlock(&loading);
    }
    return NULL;
}

int main(int count, char **arguments) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, i % 3 ? query : load, arguments[count - 1]);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    return 0;
}
#endif
