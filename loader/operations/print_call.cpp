#include "loader/operations/access.hpp"
#include "loader/operations/printer.hpp"

using namespace alvis::runtime;

alvis_status alvis_print_call(alvis_output output, alvis_symbol function, const alvis_value *arguments, size_t count,
                              const alvis_value *result, const alvis_print_options *options) {
    char storage[print_storage_size];
    OutputBuffer out(output, {storage, sizeof storage}, options != nullptr ? options->max_length : 0);
    char name[1024];
    if (const alvis_status status = alvis_symbol_name(function, name, sizeof name, nullptr)) return out.finish(status);
    for (size_t index = 0; index < count; index++)
        if (const alvis_status status = alvis_value_status(arguments[index])) return out.finish(status);
    if (result != nullptr && result->type.data == nullptr) return out.finish(alvis_value_status(*result));
    Printer printer(out, options);
    out.write(static_cast<const char *>(name));
    out.write('(');
    for (size_t index = 0; index < count; index++) {
        if (index != 0) out.write(", ");
        const char *parameter = alvis_parameter_name(function, static_cast<uint32_t>(index));
        out.write(parameter);
        if (*parameter != 0) out.write(" = ");
        printer.write_value(apply_symbol_annotations(arguments[index], function, static_cast<int32_t>(index)));
    }
    out.write(')');
    if (result != nullptr) {
        out.write(" = ");
        printer.write_value(apply_symbol_annotations(*result, function, -1));
    }
    return out.finish(printer.get_status());
}
