// Lists, as lines to paste, every member that a type reaches and that needs an annotation. It goes by the types and not
// by the values, and also past the unannotated pointers, so that one failed call is enough.
#include "loader/plan/access_error.hpp"
#include "loader/plan/plan_cache.hpp"
#include "loader/plan/plan_compiler.hpp"
#include "loader/support/small_vector.hpp"

namespace alvis::runtime {
namespace {

struct PendingRecord {
    const TypePlan *plan;
    alvis_type name; // the type that an annotation names; for an unnamed member's record, that of `parent`
    size_t parent;   // the index of the record that holds it as a member of unnamed type, or SIZE_MAX
    const char *member_name;
};

bool has_name(alvis_type type) { return *alvis_type_name(type) != 0; }

alvis_type strip_qualifiers(alvis_type type) {
    while (alvis_type_kind(type) > ALVIS_KIND_TYPEDEF && alvis_type_resolve(type).data != nullptr)
        type = alvis_type_target(type);
    return type;
}

class AnnotationLister {
public:
    AnnotationLister(alvis_error &error, const alvis_allocator &allocator) : error_(error), records_(allocator) {}

    void run(const TypePlan &root) {
        const size_t cause_length = __builtin_strlen(error_.message);
        // If the lines do not fit, one line for each type stands for its pointers.
        for (const bool is_brief : {false, true}) {
            is_brief_ = is_brief;
            omitted_count_ = 0;
            error_.message[cause_length] = 0;
            records_.clear();
            inspect_plan(root, SIZE_MAX, "");
            for (size_t index = 0; index < records_.size(); index++) list_record(index);
            if (omitted_count_ == 0) return;
        }
        append_message(&error_, {"\n/* and ", omitted_count_, " more */"});
    }

private:
    static constexpr size_t max_record_count = 4096;

    // Queues the records in a member's type, and returns the first plan in it that needs an annotation.
    const TypePlan *inspect_plan(const TypePlan &plan, size_t holder, const char *member_name, unsigned depth = 0) {
        constexpr unsigned max_depth = 12;
        if (depth == max_depth || plan.ownership == Ownership::borrowed) return nullptr;
        if (plan.opcode == Opcode::record && plan.style == Style::plain) {
            enqueue_record(plan, holder, member_name);
            return nullptr;
        }
        const bool is_annotatable = plan.error != AccessError::none && plan.error <= AccessError::opaque_bytes;
        const TypePlan *result = is_annotatable ? &plan : nullptr;
        const auto inspect_part = [&](const TypePlan *part) {
            const bool is_in_place = plan.storage == Storage::in_place;
            const TypePlan *found = part != nullptr
                                        ? inspect_plan(*part, is_in_place ? holder : SIZE_MAX, member_name, depth + 1)
                                        : nullptr;
            if (result == nullptr) result = found;
        };
        inspect_part(plan.error == AccessError::unknown_ownership ? get_target_plan(plan) : plan.element_plan);
        if (plan.storage != Storage::intrusive_list) inspect_part(plan.key_plan);
        for (const FieldPlan &field : plan.fields) inspect_part(field.plan);
        return result;
    }

    void enqueue_record(const TypePlan &plan, size_t holder, const char *member_name) {
        const alvis_type name = has_name(plan.type) ? plan.type : strip_qualifiers(plan.key.type);
        const bool is_nested = !has_name(name) && holder != SIZE_MAX;
        for (const PendingRecord &record : records_)
            if (!is_nested && is_same_type(record.plan->type, plan.type) &&
                record.plan->key.context == plan.key.context)
                return;
        if (records_.size() < max_record_count && !records_.push_back({&plan, is_nested ? records_[holder].name : name,
                                                                       is_nested ? holder : SIZE_MAX, member_name}))
            omitted_count_++;
    }

    void list_record(size_t index) {
        const TypePlan &record = *records_[index].plan;
        for (const FieldPlan &field : record.fields) {
            if ((field.flags & (ALVIS_VALUE_SKIPPED | ALVIS_VALUE_BORROWED)) != 0) continue;
            const TypePlan *cause = inspect_plan(*field.plan, index, field.name);
            const bool is_uncertain = field.union_case != nullptr && field.union_case->is_default;
            if (is_uncertain && (cause != nullptr || field.is_uneven || field.error != AccessError::none))
                append_line("WHEN", index, field, ", SELECTOR, VALUE);");
            if (field.error == AccessError::opaque_bytes)
                append_line("BYTES", index, field, ", sizeof); /* or ALVIS_STRING */");
            if (cause != nullptr && (cause->is_raw_pointer() || cause->error != AccessError::unknown_union_member))
                list_pointer(index, field, *cause);
        }
    }

    void list_pointer(size_t index, const FieldPlan &field, const TypePlan &pointer) {
        const alvis_type target = alvis_type_resolve(pointer.target_type);
        if (pointer.error == AccessError::unknown_union_member && pointer.ownership != Ownership::unknown) return;
        if (pointer.storage == Storage::smart_pointer) return append_line("SKIP", index, field, ");");
        if (!pointer.is_raw_pointer()) return append_line("COUNT", index, field, ", COUNT);");
        if (pointer.error == AccessError::unknown_target)
            return append_line("BORROWED", index, field, "); /* or ALVIS_POINTS_TO, ALVIS_BYTES */");
        if (pointer.error == AccessError::unknown_length && !is_instance_of(target, "char"))
            return append_line("COUNT", index, field, ", COUNT); /* or ALVIS_BYTES, ALVIS_STRING, ALVIS_BORROWED */");
        if (is_brief_) return append_line("OWNS_POINTERS", index, field, "); /* or ALVIS_BORROWS_POINTERS */", false);
        append_line(is_instance_of(target, "char") ? "STRING" : "OWNED", index, field,
                    "); /* or ALVIS_COUNT, ALVIS_BORROWED */");
    }

    void write_member_path(format::TextBuffer &out, size_t index) const {
        if (records_[index].parent == SIZE_MAX) return;
        write_member_path(out, records_[index].parent);
        out.put(records_[index].member_name);
        out.put('.');
    }

    void append_line(const char *macro, size_t index, const FieldPlan &field, const char *ending,
                     bool names_member = true) {
        const PendingRecord &record = records_[index];
        const alvis_type owner =
            field.owner_id == record.plan->type.id ? record.name : alvis_type{record.plan->type.data, field.owner_id};
        char line[400];
        format::TextBuffer out(line, sizeof line);
        for (const MessagePart &part : Message{"\nALVIS_", macro, "("}) part.write(out);
        const size_t type_start = out.size();
        has_name(owner) ? MessagePart(owner).write(out) : out.put("TYPE");
        // A comma would end the macro's argument, so the line names the template, and applies to all its instances.
        const Text spelling = out.from(type_start);
        const void *arguments = __builtin_memchr(spelling.begin, '<', spelling.size());
        if (arguments != nullptr && __builtin_memchr(spelling.begin, ',', spelling.size()) != nullptr)
            out.cut(to_integer(arguments) - to_integer(line));
        if (names_member) {
            out.put(", ");
            write_member_path(out, index);
            out.put(field.name);
        }
        out.put(ending);
        out.terminate();
        if (__builtin_strstr(error_.message, line) != nullptr) return;
        constexpr size_t reserved_size = sizeof error_.path + 96; // for the path, and the count of omitted lines
        if (__builtin_strlen(error_.message) + out.size() + reserved_size > sizeof error_.message)
            omitted_count_++;
        else
            append_message(&error_, {static_cast<const char *>(line)});
    }

    alvis_error &error_;
    SmallVector<PendingRecord, 8> records_;
    size_t omitted_count_ = 0;
    bool is_brief_ = false;
};

} // namespace

void append_missing_annotations(alvis_error *error, const TypePlan &root, const alvis_allocator &allocator) {
    AnnotationLister(*error, allocator).run(root);
}

} // namespace alvis::runtime
