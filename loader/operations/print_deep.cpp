// Printing that follows raw pointers. A dry run finds the blocks that are reached twice, so that only those get a
// label.
#include "loader/object/block_set.hpp"
#include "loader/operations/printer.hpp"
#include "loader/support/number_format.hpp"

namespace alvis::runtime {
namespace {

class Labeller : public BlockLabeller {
public:
    explicit Labeller(const alvis_allocator &allocator)
        : BlockLabeller{enter_pointer_target}, blocks_(allocator), visits_(allocator) {}

    void start_pass(Printer &printer, const TypePlan &plan, Byte *root) {
        label_count_ = printed_count_ = 0;
        visit_block(printer, make_object_block(plan, root));
    }
    [[nodiscard]] bool is_out_of_memory() const { return is_out_of_memory_; }

private:
    struct Visit {
        size_t depth;
        uint32_t label; // not 0 if the block is shared
    };

    // Null if the block is to be printed; otherwise its earlier visit.
    const Visit *visit_block(Printer &printer, const Block &block) {
        static constexpr Visit failed_visit{};
        bool is_new = false;
        // The second pass meets the blocks in the order of their numbers, so most need no search.
        const bool is_next = printed_count_ < blocks_.size() && blocks_[printed_count_].is_same_block(block);
        const uint32_t number = is_next ? printed_count_ : blocks_.insert(block, is_new);
        is_out_of_memory_ |= number == BlockSet::no_block || (is_new && !visits_.push_back({}));
        if (is_out_of_memory_) return &failed_visit;
        Visit &visit = visits_[number];
        if (number < printed_count_) {
            visit.label = max(visit.label, 1U);
            return &visit;
        }
        printed_count_ = number + 1;
        visit.depth = printer.get_depth();
        if (visit.label != 0) write_label(printer.get_output(), "/* #", visit.label = ++label_count_, " */ ");
        return nullptr;
    }

    static void write_label(OutputBuffer &out, const char *prefix, uint32_t label, const char *suffix) {
        out.write(prefix);
        write_unsigned(out, label);
        out.write(suffix);
    }

    static bool enter_pointer_target(BlockLabeller &self, Printer &printer, const TypePlan &pointer,
                                     const TypePlan &target, Extent extent, const Byte *address) {
        auto &labeller = static_cast<Labeller &>(self);
        const bool is_array = pointer.opcode != Opcode::pointer;
        const Block block =
            is_array ? make_array_block(pointer, extent.data, extent.count) : make_object_block(target, extent.data);
        if (const Visit *earlier = labeller.visit_block(printer, block)) {
            printer.write_address(pointer, address);
            if (!labeller.is_out_of_memory_)
                write_label(printer.get_output(),
                            printer.is_printing(earlier->depth, block.start) ? " /* cycle to #" : " /* same as #",
                            earlier->label, " */");
            return false;
        }
        if (pointer.is_raw_pointer()) labeller.write_compound_literal_type(printer, target, is_array);
        return true;
    }

    static void write_compound_literal_type(Printer &printer, const TypePlan &target, bool is_array) {
        if (is_array || target.tag == nullptr)
            return printer.write_cast(is_array ? "(" : "&(", target.key.type, is_array ? "[]" : nullptr);
        for (const char *piece : {"&(struct ", target.tag, ")"}) printer.get_output().write(piece);
    }

    BlockSet blocks_;
    SmallVector<Visit> visits_;
    uint32_t printed_count_ = 0;
    uint32_t label_count_ = 0;
    bool is_out_of_memory_ = false;
};

} // namespace
} // namespace alvis::runtime

using namespace alvis::runtime;

alvis_status alvis_print_deep(alvis_output output, alvis_value value, const alvis_print_options *options) {
    const TypePlan *plan = value.type.data != nullptr ? get_plan(value) : nullptr;
    if (plan == nullptr) return alvis_print(output, value, options);
    value.plan_ = plan;
    alvis_print_options deep_options = options != nullptr ? *options : alvis_print_options{};
    deep_options.allocator = &get_allocator(deep_options.allocator);
    char storage[4 * print_storage_size];
    size_t length = 0;
    OutputBuffer discarded(alvis_to_buffer(nullptr, 0, &length), {storage, sizeof storage}, deep_options.max_length);
    Labeller labeller(*deep_options.allocator);
    Printer printer(discarded, &deep_options, &labeller);
    printer.set_output(discarded, true);
    labeller.start_pass(printer, *plan, static_cast<Byte *>(value.address));
    if (plan->has(property::has_pointers) || plan->is_polymorphic) printer.write_value(value);

    OutputBuffer out(output, {storage, sizeof storage}, deep_options.max_length);
    printer.set_output(out, false);
    printer.begin_declaration(value);
    labeller.start_pass(printer, *plan, static_cast<Byte *>(value.address));
    printer.write_value(value);
    printer.end_declaration();
    return out.finish(labeller.is_out_of_memory() ? ALVIS_NO_MEMORY : printer.get_status());
}
