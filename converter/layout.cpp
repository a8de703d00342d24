#include "converter/layout.hpp"

#include <elf.h>

#include <algorithm>

#include "converter/support/bytes.hpp"
#include "converter/support/error.hpp"

namespace alvis {
namespace {

constexpr uint64_t max_alignment = uint64_t{1} << 31;

// The largest power of two that divides it.
uint32_t alignment_allowed_by(uint64_t offset) {
    return static_cast<uint32_t>(offset == 0 ? max_alignment : std::min(offset & (0 - offset), max_alignment));
}

uint32_t scalar_alignment(const Node &node, const Target &target) {
    const uint64_t size = (node.flags & ALVIS_TYPE_COMPLEX) != 0 ? node.size / 2 : node.size;
    const bool is_float = node.encoding >= ALVIS_ENCODING_FLOAT;
    uint32_t limit = 16;
    if (target.machine == EM_386 && !target.is_windows && !(is_float && size == 16) &&
        node.encoding != ALVIS_ENCODING_FLOAT_DECIMAL)
        limit = 4;
    if (target.machine == EM_S390 || target.machine == EM_ARM) limit = 8;
    return std::min(alignment_allowed_by(std::max<uint64_t>(size, 1)), limit);
}

class LayoutComputer {
public:
    LayoutComputer(const Graph &graph, const Target &target)
        : graph_(graph), target_(target), layouts_(graph), is_open_(graph) {}

    void compute(NodeId start) {
        if (!layouts_[start].is_done) stack_.push_back(start);
        while (!stack_.empty()) {
            const NodeId id = stack_.back();
            if (is_open_[id] == 0 && open(id)) continue;
            stack_.pop_back();
            if (!layouts_[id].is_done) layouts_[id] = layout_of(id);
        }
    }

    Layouts take() { return std::move(layouts_); }

private:
    // Stacks what the type holds by value, and returns whether there is any.
    bool open(NodeId id) {
        is_open_[id] = 1;
        const std::size_t height = stack_.size();
        const auto need = [&](NodeId held) {
            if (layouts_[held].is_done) return;
            if (is_open_[held] != 0) fail("damaged: a type holds itself; build the file again");
            stack_.push_back(held);
        };
        const Node &node = graph_[id];
        if (is_alias(node.kind) || node.kind == Kind::array) need(node.type);
        if (is_record(node.kind))
            for (const Item &item : graph_.items(id))
                if (item.role == Role::member || item.role == Role::base) need(item.type);
        return stack_.size() != height;
    }

    // DWARF does not say what is packed. A member off its alignment, or an odd size, shows that something is. Padding
    // that a packed struct would not have shows that it is only that member.
    [[nodiscard]] Layout record_layout(NodeId id) const {
        const Node &node = graph_[id];
        const uint32_t most = alignment_allowed_by(node.size);
        uint32_t natural = 1;
        uint32_t kept = 1; // by the members that are aligned
        uint32_t stated = 1;
        uint32_t allowed = most;
        uint64_t widest_gap = 0;
        uint64_t end = 0;
        for (const Item &item : graph_.items(id)) {
            if (item.role != Role::member && item.role != Role::base) continue;
            const Layout &held = layouts_[item.type];
            const uint32_t wanted = std::max(held.alignment, 1U);
            const uint64_t offset = item.value / 8;
            natural = std::max(natural, wanted);
            if (item.alignment_code != 0)
                stated = std::max(stated, uint32_t{1} << std::min(item.alignment_code - 1, 31));
            if (item.bit_size != 0) {
                if ((item.value % (uint64_t{wanted} * 8)) + item.bit_size > held.size * 8) allowed = 1;
            } else if (alignment_allowed_by(offset) < wanted && (item.flags & ALVIS_MEMBER_VIRTUAL) == 0) {
                allowed = std::min(allowed, alignment_allowed_by(offset));
            } else if (wanted <= most) {
                kept = std::max(kept, wanted);
                if (item.role == Role::member && item.alignment_code == 0 && offset > end &&
                    offset == align_up(end, wanted))
                    widest_gap = std::max(widest_gap, offset - end);
            }
            end = std::max(end, item.bit_size != 0 ? (item.value + item.bit_size + 7) / 8 : offset + held.size);
        }
        if (node.size > end && node.size == align_up(end, kept) && stated == 1)
            widest_gap = std::max(widest_gap, node.size - end);
        if (natural > allowed && widest_gap >= allowed)
            return {node.size, std::max(kept, std::min(stated, most)), true, false};
        return {node.size, std::max(std::min(natural, allowed), std::min(stated, most)), true, natural > allowed};
    }

    [[nodiscard]] Layout natural_layout(NodeId id) const {
        const Node &node = graph_[id];
        Layout inner = layouts_[node.type];
        inner.is_packed = false;
        if (is_record(node.kind)) return record_layout(id);
        if (is_pointer(node.kind))
            return {node.size,
                    static_cast<uint32_t>(std::min<uint64_t>(alignment_allowed_by(node.size), target_.pointer_size)),
                    true};
        switch (node.kind) {
        case Kind::base: {
            // A _BitInt is aligned as the words that it is made of.
            const bool is_bit_int = node.size > 8 && target_.machine != EM_AARCH64 &&
                                    graph_.leaf(node.name).find("_BitInt") != std::string_view::npos;
            return {node.size, std::min(scalar_alignment(node, target_), is_bit_int ? 8U : 16U), true};
        }
        case Kind::enumeration: return {node.size, scalar_alignment(node, target_), true};
        case Kind::vector:
            return {node.size, std::min(alignment_allowed_by(std::max<uint64_t>(node.size, 1)), vector_limit()), true};
        case Kind::opaque: return {node.size, 1, (node.flags & ALVIS_TYPE_UNSIZED) == 0};
        case Kind::array:
            inner.is_sized &= (node.flags & ALVIS_TYPE_UNBOUNDED) == 0 &&
                              !__builtin_mul_overflow(inner.size, node.count, &inner.size);
            if (!inner.is_sized) inner.size = 0;
            return inner;
        case Kind::atomic:
            if (node.size != 0) inner.size = node.size;
            if (std::has_single_bit(inner.size) && inner.size <= 16)
                inner.alignment = std::max(inner.alignment, std::min<uint32_t>(static_cast<uint32_t>(inner.size),
                                                                               target_.machine == EM_S390 ? 8 : 16));
            return inner;
        default: return is_alias(node.kind) ? inner : Layout{};
        }
    }

    [[nodiscard]] uint32_t vector_limit() const {
        if (target_.machine == EM_AARCH64) return 16;
        return target_.machine == EM_ARM ? 8 : max_alignment;
    }

    [[nodiscard]] Layout layout_of(NodeId id) const {
        Layout layout = natural_layout(id);
        if (const uint32_t stated = graph_[id].alignment; stated != 0) {
            layout.is_packed |= is_record(graph_[id].kind) && stated < layout.alignment;
            layout.alignment = std::bit_floor(stated);
        }
        layout.is_done = true;
        return layout;
    }

    const Graph &graph_;
    const Target &target_;
    Layouts layouts_;
    NodeMap<uint8_t> is_open_;
    std::vector<NodeId> stack_;
};

} // namespace

Layouts compute_layouts(const Graph &graph, std::span<const NodeId> types, const Target &target) {
    LayoutComputer computer(graph, target);
    for (const NodeId type : graph.prefetching(types)) computer.compute(type);
    return computer.take();
}

} // namespace alvis
