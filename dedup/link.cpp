// Nearly every slot has one shape in the whole program, and means it everywhere. The rest are *contested*, and only
// what reaches them is looked at unit by unit.
//
// The units that bind one shape to one slot start as one group: one type. A group splits when its units disagree on
// the group behind a slot that the shape uses. That makes its own slot contested, so splits spread until none is left.
// A unit that merely declares a slot disagrees with nobody. Were that not so, one ambiguous name deep in a kernel would
// multiply every struct above it by the ways in which units leave things declared.
//
// When a group does split, the units with no opinion stay together as its *open* part. That type is true of all the
// others, so declarations keep joining it, and only units that really differ get copies.
#include "dedup/link.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "dedup/multimap.hpp"
#include "dedup/rewriter.hpp"

namespace alvis {
namespace {

enum class GroupId : uint32_t { none = 0 };
using UnitIndex = uint32_t;

constexpr NodeId unbound{0xffff'ffff};
constexpr NodeId several{0xffff'fffe};

constexpr uint64_t pair_key(uint32_t first, NodeId second) { return uint64_t{first} << 32 | index_of(second); }

class Linker {
public:
    Linker(Graph &graph, std::span<Unit> units, Jobs jobs)
        : graph_(graph), writer_(graph), units_(units), jobs_(jobs), sole_shape_(graph, unbound), marks_(graph),
          shape_count_(graph.node_count()) {}

    Linked run() {
        find_sole_shapes();
        std::vector<NodeId> changed = first_contested_slots();
        if (!changed.empty()) index_references(changed);
        while (!changed.empty()) changed = split_groups_that_use(changed);
        return define_slots();
    }

private:
    struct Group {
        NodeId slot;
        NodeId shape;
        std::vector<UnitIndex> units;
        NodeId own_slot = unbound; // stands for this group alone
    };
    struct Split {
        GroupId group;
        std::map<std::vector<GroupId>, std::vector<UnitIndex>> parts; // by the groups that they disagree on
    };
    struct Definer {
        UnitIndex unit;
        NodeId shape;
    };
    struct Marks {
        uint32_t visit = 0;
        bool is_contested = false;
        bool reaches_contested = false;
    };

    Group &group(GroupId id) { return groups_[static_cast<uint32_t>(id)]; }

    void find_sole_shapes() {
        for (const Unit &unit : units_)
            for (const auto [slot, shape] : unit.bindings) {
                NodeId &sole = sole_shape_[slot];
                sole = sole == unbound || sole == shape ? shape : several;
            }
    }

    std::vector<NodeId> first_contested_slots() {
        std::vector<NodeId> slots;
        const auto contest = [&](NodeId slot) {
            if (!std::exchange(marks_[slot].is_contested, true)) slots.push_back(slot);
        };
        for (uint32_t index = 0; index < shape_count_; index++) {
            const NodeId slot{index};
            if (sole_shape_[slot] == unbound) continue;
            Node first = graph_[slot];
            const bool is_later = std::exchange(first.count, 0) != 0;
            if (sole_shape_[slot] == several || (!is_later && graph_.is_internal(first.name))) contest(slot);
            // The reader interned the first slot of the name before this one, so this adds no node.
            if (const NodeId rival = is_later ? writer_.intern(first) : slot; is_later && sole_shape_[rival] != unbound)
                contest(rival);
        }
        return slots;
    }

    // Bindings far outnumber shapes, and splits seldom spread. So the first rounds index only the slots that they need.
    void index_definers(std::span<const NodeId> slots) {
        constexpr unsigned partial_indexes = 3;
        if (slots.empty() || definer_indexes_ > partial_indexes) return;
        NodeMap<uint8_t> is_wanted(graph_, ++definer_indexes_ > partial_indexes ? 1 : 0);
        for (const NodeId slot : slots) is_wanted[slot] = 1;
        std::vector<std::pair<uint32_t, Definer>> found;
        for (UnitIndex unit = 0; unit < units_.size(); unit++)
            for (const auto [slot, shape] : units_[unit].bindings)
                if (is_wanted[slot] != 0) found.emplace_back(index_of(slot), Definer{unit, shape});
        definers_ = Multimap<Definer>(shape_count_, found);
    }

    void index_references(std::span<const NodeId> contested) {
        const auto index_referrers = [&] {
            std::vector<std::pair<uint32_t, NodeId>> references;
            references.reserve(std::size_t{shape_count_} * 4);
            for (const NodeId id : graph_.all_nodes() | std::views::take(shape_count_))
                graph_.for_each_reference(id, [&](NodeId to) { references.emplace_back(index_of(to), id); });
            referrers_ = Multimap<NodeId>(shape_count_, references);
        };
        parallel_invoke(jobs_, {[&] { index_definers(contested); }, index_referrers});
        for (const NodeId slot : contested) make_groups(slot);
        slots_of_shape_ = Multimap<NodeId>(shape_count_, [&](auto add) {
            for (uint32_t index = 0; index < shape_count_; index++)
                if (const NodeId slot{index}; sole_shape_[slot] < several && !marks_[slot].is_contested)
                    add(index_of(sole_shape_[slot]), slot);
            for (const Group &made : std::span(groups_).subspan(1)) add(index_of(made.shape), made.slot);
        });
    }

    GroupId new_group(NodeId slot, NodeId shape) {
        const GroupId id{static_cast<uint32_t>(groups_.size())};
        groups_.push_back({slot, shape, {}});
        groups_by_binding_[pair_key(index_of(slot), shape)].push_back(id);
        return id;
    }

    void join(GroupId id, UnitIndex unit) {
        group(id).units.push_back(unit);
        group_in_unit_[pair_key(unit, group(id).slot)] = id;
    }

    void make_groups(NodeId slot) {
        for (const Definer &definer : definers_[index_of(slot)]) {
            const std::vector<GroupId> &known = groups_by_binding_[pair_key(index_of(slot), definer.shape)];
            const GroupId id = known.empty() ? new_group(slot, definer.shape) : known.front();
            join(id, definer.unit);
            if (!marks_[slot].is_contested) open_group_[slot] = id;
        }
    }

    [[nodiscard]] GroupId group_in(UnitIndex unit, NodeId slot) const {
        const auto found = group_in_unit_.find(pair_key(unit, slot));
        return found != group_in_unit_.end() ? found->second : GroupId::none;
    }

    [[nodiscard]] GroupId open_group(NodeId slot) const {
        const auto found = open_group_.find(slot);
        return found != open_group_.end() ? found->second : GroupId::none;
    }

    // The definitions whose shapes use a slot.
    const std::vector<Binding> &users_of(NodeId slot) {
        const auto [users, is_new] = users_.try_emplace(slot);
        if (!is_new) return users->second;
        visit_++;
        for (std::vector<NodeId> stack{slot}; !stack.empty();) {
            const NodeId node = stack.back();
            stack.pop_back();
            marks_[node].reaches_contested = true;
            for (const NodeId user : slots_of_shape_[index_of(node)]) users->second.push_back({user, node});
            for (const NodeId referrer : referrers_[index_of(node)])
                if (std::exchange(marks_[referrer].visit, visit_) != visit_) stack.push_back(referrer);
        }
        return users->second;
    }

    [[nodiscard]] bool disagree(const Group &group, NodeId slot) const {
        GroupId first = GroupId::none;
        return std::ranges::any_of(group.units, [&](UnitIndex unit) {
            const GroupId meant = group_in(unit, slot);
            if (first == GroupId::none) first = meant;
            return meant != GroupId::none && meant != first;
        });
    }

    std::optional<Split> plan_split(GroupId id, std::vector<NodeId> slots) {
        std::erase_if(slots, [&](NodeId slot) { return !disagree(group(id), slot); });
        if (slots.empty()) return std::nullopt;
        Split split{id, {}};
        for (const UnitIndex unit : group(id).units) {
            std::vector<GroupId> opinions;
            for (const NodeId slot : slots)
                opinions.push_back(group_in(unit, slot) == open_group(slot) ? GroupId::none : group_in(unit, slot));
            split.parts[opinions].push_back(unit);
        }
        return split;
    }

    void apply(const Split &split) {
        const NodeId slot = group(split.group).slot;
        const NodeId shape = group(split.group).shape;
        const bool was_open = open_group(slot) == split.group;
        if (was_open) open_group_.erase(slot);
        group(split.group).units.clear();
        for (const auto &[opinions, units] : split.parts) {
            const GroupId id = group(split.group).units.empty() ? split.group : new_group(slot, shape);
            for (const UnitIndex unit : units) join(id, unit);
            if (was_open && std::ranges::count(opinions, GroupId::none) == std::ssize(opinions)) open_group_[slot] = id;
        }
        marks_[slot].is_contested = true;
    }

    // One round. All splits are planned before any is applied, so that their order does not matter.
    std::vector<NodeId> split_groups_that_use(const std::vector<NodeId> &changed) {
        std::unordered_map<uint64_t, std::vector<NodeId>> changed_under;
        std::vector<NodeId> without_groups;
        for (const NodeId slot : changed)
            for (const Binding user : users_of(slot)) {
                const uint64_t binding = pair_key(index_of(user.slot), user.shape);
                if (groups_by_binding_.try_emplace(binding).second) without_groups.push_back(user.slot);
                changed_under[binding].push_back(slot);
            }
        index_definers(without_groups);
        for (const NodeId slot : without_groups) make_groups(slot);
        std::vector<Split> splits;
        for (const auto &[binding, slots] : changed_under)
            for (const GroupId id : groups_by_binding_[binding])
                if (std::optional<Split> split = plan_split(id, slots)) splits.push_back(std::move(*split));
        std::vector<NodeId> split_slots;
        for (const Split &split : splits) {
            apply(split);
            split_slots.push_back(group(split.group).slot);
        }
        std::ranges::sort(split_slots);
        split_slots.erase(std::ranges::unique(split_slots).begin(), split_slots.end());
        return split_slots;
    }

    // The shape, with each contested slot replaced by what these units mean by it.
    NodeId copy_for(std::span<const UnitIndex> units, NodeId shape) {
        return rewriter_.rewrite(shape, [&](NodeId node) -> Rewriter::Step {
            if (!marks_[node].is_contested) return {node, !marks_[node].reaches_contested};
            GroupId meant = GroupId::none;
            for (const UnitIndex unit : units)
                if (meant = group_in(unit, node); meant != GroupId::none) break;
            if (meant == GroupId::none) meant = open_group(node);
            return {meant != GroupId::none ? group(meant).own_slot : node, true};
        });
    }

    std::vector<Binding> final_bindings() {
        const std::span<Group> groups = std::span(groups_).subspan(1);
        for (Group &each : groups)
            each.own_slot = marks_[each.slot].is_contested ? writer_.add(graph_[each.slot]) : each.slot;
        std::vector<Binding> bindings;
        for (const Group &each : groups) {
            rewriter_.forget();
            bindings.push_back({each.own_slot, copy_for(each.units, each.shape)});
        }
        for (uint32_t index = 0; index < shape_count_; index++)
            if (const NodeId slot{index}, shape = sole_shape_[slot];
                shape < several && !marks_[slot].is_contested && !marks_[shape].reaches_contested)
                bindings.push_back({slot, shape});
        return bindings;
    }

    Linked define_slots() {
        const std::vector<Binding> bindings = final_bindings();
        std::vector<uint8_t> is_copied(shape_count_);
        for (uint32_t index = 0; index < shape_count_; index++)
            is_copied[index] = marks_[NodeId{index}].reaches_contested ? 1 : 0;
        Linked linked;
        std::vector<uint8_t> is_root(shape_count_);
        const auto add_root = [&](NodeId root) {
            if (index_of(root) >= is_root.size()) is_root.resize(graph_.node_count());
            if (is_root[index_of(root)] != 0) return;
            is_root[index_of(root)] = 1;
            linked.roots.push_back(root);
        };
        for (UnitIndex unit = 0; unit < units_.size(); unit++) {
            rewriter_.forget();
            for (NodeId &root : units_[unit].roots) {
                if (is_copied[index_of(root)] != 0) root = copy_for({&unit, 1}, root);
                add_root(root);
            }
        }
        linked.meanings = identity_map(graph_);
        for (const auto [slot, shape] : bindings) {
            linked.meanings[slot] = shape;
            add_root(slot);
        }
        // An unnamed slot may stand for another slot. In damaged input they may form a ring, which stays a declaration.
        for (const auto [slot, shape] : bindings)
            for (std::size_t left = bindings.size();
                 left != 0 && linked.meanings[linked.meanings[slot]] != linked.meanings[slot]; left--)
                linked.meanings[slot] = linked.meanings[linked.meanings[slot]];
        return linked;
    }

    Graph &graph_;
    GraphWriter writer_;
    Rewriter rewriter_{writer_};
    std::span<Unit> units_;
    Jobs jobs_;
    NodeMap<NodeId> sole_shape_;
    NodeMap<Marks> marks_;
    uint32_t shape_count_; // the nodes that readers made
    uint32_t visit_ = 0;

    Multimap<Definer> definers_;
    unsigned definer_indexes_ = 0; // made so far
    Multimap<NodeId> referrers_;
    Multimap<NodeId> slots_of_shape_;
    std::unordered_map<NodeId, std::vector<Binding>> users_;

    // Groups exist only for contested slots and their users.
    std::vector<Group> groups_{1};
    std::unordered_map<uint64_t, std::vector<GroupId>> groups_by_binding_;
    tsl::robin_map<uint64_t, GroupId, MixHash> group_in_unit_;
    tsl::robin_map<NodeId, GroupId, MixHash> open_group_;
};

} // namespace

Linked link(Graph &graph, std::span<Unit> units, Jobs jobs) { return Linker(graph, units, jobs).run(); }

} // namespace alvis
