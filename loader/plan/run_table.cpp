#include "loader/plan/run_table.hpp"

#include "loader/plan/element_cursor.hpp"
#include "loader/plan/plan_cache.hpp"

namespace alvis::runtime {
namespace {

constexpr size_t max_spliced_runs = 16;
constexpr unsigned max_spliced_depth = 4;

Run::Kind get_run_kind(const TypePlan &plan) {
    if (!plan.has(property::has_padding)) return Run::Kind::bytes;
    if (plan.opcode == Opcode::floating && plan.number.is_native && plan.size >= sizeof(float))
        return plan.size == sizeof(float) ? Run::Kind::float32 : Run::Kind::float64;
    return plan.opcode == Opcode::text && has_standard_extent(plan) && plan.stride == 1 ? Run::Kind::string
                                                                                        : Run::Kind::field;
}

// The runs of a nested record, if all of them are leaves.
Span<const Run> get_spliced_runs(const TypePlan &plan, unsigned depth) {
    if (plan.opcode != Opcode::record || depth == max_spliced_depth || !plan.has(property::has_padding)) return {};
    const Run *runs = plan.get_table<Run>(TableSlot::runs);
    if (runs == nullptr) runs = build_run_table(plan, depth + 1);
    if (runs == nullptr) return {};
    size_t count = 0;
    while (runs[count].kind != Run::Kind::field) count++;
    return count <= max_spliced_runs && runs[count].field_index == plan.fields.size ? Span<const Run>{runs, count}
                                                                                    : Span<const Run>{};
}

} // namespace

const Run *build_run_table(const TypePlan &record, unsigned depth) {
    size_t capacity = 1;
    for (const FieldPlan &field : record.fields) capacity += max<size_t>(get_spliced_runs(*field.plan, depth).size, 1);
    Run *runs = record.store->allocate<Run>(capacity);
    if (runs == nullptr) return nullptr;
    Run *end = runs;
    bool may_merge = false;
    for (uint32_t index = 0; index < record.fields.size; index++) {
        const FieldPlan &field = record.fields[index];
        const bool is_plain =
            field.union_case == nullptr && field.error == AccessError::none && (field.flags & ALVIS_VALUE_SKIPPED) == 0;
        const Span<const Run> spliced = is_plain ? get_spliced_runs(*field.plan, depth) : Span<const Run>{};
        const Run::Kind kind = is_plain ? get_run_kind(*field.plan) : Run::Kind::field;
        // A table that could not be built before may have been built since.
        if (spliced.size != 0 &&
            static_cast<size_t>(end - runs) + spliced.size + (record.fields.size - index) <= capacity) {
            for (const Run &run : spliced) *end++ = {run.kind, index, field.offset + run.offset, run.size, run.plan};
        } else if (kind == Run::Kind::bytes && may_merge && end[-1].offset + end[-1].size == field.offset) {
            end[-1].size += field.plan->size;
        } else {
            *end++ = {kind, index, field.offset, field.plan->size, field.plan};
        }
        may_merge = kind == Run::Kind::bytes;
    }
    *end = {Run::Kind::field, static_cast<uint32_t>(record.fields.size)};
    record.set_table(TableSlot::runs, runs);
    return runs;
}

} // namespace alvis::runtime
