/* config FILE.json [PATH=VALUE]...: reads a configuration, applies settings, and writes the result. */
#include <stdbool.h>
#include <string.h>

#include <alvis/alvis.h>

enum mode { READ = 1, WRITE = 2 };

struct port {
    uint16_t number;
    enum mode mode;
};

struct config {
    char name[32];
    double timeout;
    bool verbose;
    char *password;
    struct {
        size_t port_count;
        struct port *ports;
    } net;
};
ALVIS_RENAME(struct config, timeout, "timeout-seconds");
ALVIS_STRING(struct config, password);
ALVIS_REDACT(struct config, password);
ALVIS_COUNT(struct config, net.ports, net.port_count);
ALVIS_SKIP(struct config, net.port_count);

static bool load(struct config *config, const char *path) {
    static char text[1 << 20];
    FILE *file = fopen(path, "rb");
    if (file == NULL) return perror(path), false;
    const size_t size = fread(text, 1, sizeof text, file);
    fclose(file);
    alvis_error error;
    if (alvis_from_json(ALVIS_VALUE(*config), text, size, NULL, &error) == ALVIS_OK) return true;
    fprintf(stderr, "%s: %s\n", path, error.message);
    return false;
}

static bool apply(struct config *config, char *setting) {
    char *equals = strchr(setting, '=');
    if (equals != NULL) *equals = 0;
    const alvis_status status =
        equals != NULL ? alvis_set_text(ALVIS_VALUE(*config), setting, equals + 1) : ALVIS_BAD_TEXT;
    if (status != ALVIS_OK) fprintf(stderr, "%s: %s\n", setting, alvis_status_text(status));
    return status == ALVIS_OK;
}

int main(int count, char **words) {
    if (count < 2) return fputs("usage: config FILE.json [PATH=VALUE]...\n", stderr), 2;
    struct config config = {.name = "unnamed", .timeout = 1.5};
    bool is_good = load(&config, words[1]);
    for (int index = 2; is_good && index < count; index++) is_good = apply(&config, words[index]);
    if (is_good) {
        const alvis_json_options options = {.indent = 2};
        is_good = alvis_to_json(alvis_to_file(stdout), ALVIS_VALUE(config), &options, NULL) == ALVIS_OK;
        putchar('\n');
    }
    alvis_clear(ALVIS_VALUE(config), NULL, NULL);
    return !is_good;
}
