/* Prints, copies, compares and frees a doubly linked list, with no code that knows its layout. */
#include <alvis/alvis.h>

struct task {
    const char *title;
    enum { WAITING, RUNNING, DONE } state;
    struct task *next;
    struct task *previous;
};
ALVIS_OWNS_POINTERS(struct task);
ALVIS_BORROWED(struct task, previous);

static int fail(const alvis_error *error) {
    fprintf(stderr, "%s\n", error->message);
    return 1;
}

int main(void) {
    static struct task build = {"build", DONE, NULL, NULL};
    static struct task test = {"test", RUNNING, NULL, &build};
    build.next = &test;
    test.next = &build; /* the bug: the list goes round */

    const alvis_print_options options = {.declare = "build", .indent = 2};
    alvis_print_deep(alvis_to_file(stdout), ALVIS_VALUE(build), &options);

    alvis_error error;
    void *memory;
    if (alvis_copy(ALVIS_VALUE(build), &memory, NULL, &error) != ALVIS_OK) return fail(&error);
    struct task *snapshot = memory;

    test.state = DONE;
    test.next = NULL;
    if (alvis_print_diff(alvis_to_file(stdout), ALVIS_VALUE(*snapshot), ALVIS_VALUE(build), NULL, &error) != ALVIS_OK)
        return fail(&error);
    return alvis_free(ALVIS_VALUE(*snapshot), NULL, &error) != ALVIS_OK ? fail(&error) : 0;
}
