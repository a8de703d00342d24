#include "loader/operations/printer.hpp"

namespace alvis::runtime {
namespace {

void write_side(OutputBuffer &out, const alvis_value &value, const alvis_value &other) {
    if (((value.flags | other.flags) & ALVIS_VALUE_REDACTED) != 0) return out.write("{/* redacted */}");
    if (value.type.data == nullptr) return out.write("(absent)");
    const alvis_print_options options{.allocator = alvis_default_allocator()};
    Printer(out, &options).write_value(value, other.type.data != nullptr);
}

int write_difference(void *context, const alvis_difference *difference) {
    OutputBuffer &out = *static_cast<OutputBuffer *>(context);
    out.write(difference->path);
    if (*difference->path != 0) out.write(": ");
    write_side(out, difference->left, difference->right);
    out.write(" != ");
    write_side(out, difference->right, difference->left);
    // A smart pointer is printed as its target, so both sides may look the same.
    const auto *plan = static_cast<const TypePlan *>(difference->left.plan_);
    if (difference->differs_in_sharing != 0 && !plan->is_raw_pointer()) out.write(" /* shared differently */");
    out.write('\n');
    return out.is_stopped() ? 1 : 0;
}

} // namespace
} // namespace alvis::runtime

using namespace alvis::runtime;

alvis_status alvis_print_diff(alvis_output output, alvis_value left, alvis_value right,
                              const alvis_allocator *allocator, alvis_error *error) {
    char storage[print_storage_size];
    OutputBuffer out(output, {storage, sizeof storage});
    const alvis_status status = alvis_diff(left, right, write_difference, &out, allocator, error);
    const alvis_status final_status = out.finish(status);
    return final_status == status ? status : report_error(error, final_status);
}
