// Values as C initialisers. It checks that memory is readable before it reads through any pointer.
#pragma once

#include "loader/plan/traversal_frame.hpp"
#include "loader/support/output_buffer.hpp"
#include "loader/support/small_vector.hpp"

namespace alvis::runtime {

struct Block;
class Printer;

// What deep printing adds. It is behind a pointer, so that a program that does not print deeply does not link it.
struct BlockLabeller {
    // Whether to print the block that `pointer` points to. It may write a label, and writes the address if it says no.
    bool (*enter_block)(BlockLabeller &self, Printer &printer, const TypePlan &pointer, const TypePlan &target,
                        Extent extent, const Byte *address);
};

// Enough for the longest reservation, and small enough for a signal handler's stack.
constexpr size_t print_storage_size = 256;

class Printer {
public:
    Printer(OutputBuffer &out, const alvis_print_options *options, BlockLabeller *labeller = nullptr);

    // These two write nothing unless the options ask for a declaration.
    void begin_declaration(const alvis_value &value);
    void end_declaration();
    // With `names_root_type`, a variant or a polymorphic pointer also shows which type it holds.
    void write_value(const alvis_value &value, bool names_root_type = false);
    void write_address(const TypePlan &pointer, const Byte *address);
    void write_cast(const char *prefix, alvis_type type, const char *declarator = nullptr);

    // A dry run leaves out the fields that have no pointers.
    void set_output(OutputBuffer &out, bool is_dry_run) {
        out_ = &out;
        is_dry_run_ = is_dry_run;
        frames_.clear();
    }
    [[nodiscard]] OutputBuffer &get_output() const { return *out_; }
    [[nodiscard]] size_t get_depth() const { return frames_.size(); }
    // Whether the frame at `depth` prints this address.
    [[nodiscard]] bool is_printing(size_t depth, const Byte *address) const;
    [[nodiscard]] alvis_status get_status() const { return is_out_of_memory_ ? ALVIS_NO_MEMORY : ALVIS_OK; }

private:
    struct Frame : TraversalFrame {
        bool is_multiline;
        bool has_pending_value; // of a map's entry
        bool has_unknown_rest;  // its dynamic type was not found
    };

    // printer.cpp
    void write_part(ValueCursor value, bool is_indirect, bool names_type = false);
    void write_container(ValueCursor value);
    bool follow_pointer(ValueCursor &value);
    bool enter_dynamic_type(ValueCursor &value, bool names_type);
    Frame *open_frame(ValueCursor value, const ElementCursor &cursor);
    void close_frame();
    void write_separator(const Frame &frame);
    void write_fields(Frame &frame);
    void write_next_element(Frame &frame);

    // print_leaves.cpp
    void write_number(const TypePlan &plan, const Byte *address);
    void write_leaf(const TypePlan &plan, const Byte *address);
    void write_text(Extent text, size_t unit_size, char quote = '"');
    void write_escaped(Text text, char quote);
    void write_error(AccessError error);
    bool write_symbol(const void *address);

    OutputBuffer *out_;
    alvis_print_options options_;
    BlockLabeller *labeller_;
    const void *view_end_ = nullptr;
    bool is_first_ = true;
    bool is_dry_run_ = false;
    bool is_out_of_memory_ = false;
    ProbedAddressSpace space_;
    SmallVector<Frame, 8> frames_;
};

// The text of a `const char *` that points into a module's read-only data. It takes the dynamic linker's lock.
bool find_string_literal(const TypePlan &pointer, const Byte *object, Extent &text);

} // namespace alvis::runtime
