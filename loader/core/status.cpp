#include <alvis/alvis.h>

const char *alvis_status_text(alvis_status status) {
    // In the order of alvis_status.
    static constexpr const char *texts[] = {
        "success",
        "no type data: `alvis embed` has not been run",
        "not found",
        "the name is ambiguous",
        "the type data is damaged",
        "the data is in a newer format: update Alvis",
        "the data is compressed: link the zstd layer",
        "the file cannot be read",
        "wrong kind of type",
        "out of range",
        "it has no fixed address",
        "the buffer is too small",
        "nested too deeply",
        "the database is not open",
        "it is const: use alvis_value_unlock",
        "the text is not a value of this type",
        "a pointer on the way is null",
        "its type says too little: annotate it",
        "out of memory",
        "it could corrupt memory or show a secret",
        "the output cannot be written",
        "the pointers form a cycle",
        "the memory limit is exceeded",
    };
    const auto index = static_cast<unsigned>(status);
    return index < sizeof texts / sizeof *texts ? texts[index] : "unknown status";
}
