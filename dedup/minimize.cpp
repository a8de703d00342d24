// Equal types have equal content hashes, so hashing sorts nearly every node into a class of its own. The few classes
// with several nodes are then refined exactly: a class splits until its nodes agree on their own fields and on the
// classes of all that they refer to. A hash never decides that two nodes are equal.
#include "dedup/minimize.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "dedup/content_hash.hpp"
#include "dedup/hash.hpp"
#include "dedup/multimap.hpp"

namespace alvis {
namespace {

// Hopcroft's rule keeps this O(n log n): the largest part of a class keeps its number, so only the referrers of the
// smaller parts need another look.
class Refiner {
public:
    Refiner(const Graph &graph, NodeMap<uint64_t> &keys) : graph_(graph), keys_(keys), places_(graph) {}

    void add_class(std::span<const NodeId> nodes) {
        const auto begin = static_cast<uint32_t>(order_.size());
        order_.insert(order_.end(), nodes.begin(), nodes.end());
        classes_.emplace_back();
        assign({begin, static_cast<uint32_t>(order_.size()), keys_[nodes.front()]}, classes_.size() - 1);
    }

    void refine() {
        const std::vector<NodeId> nodes = order_;
        const Multimap<NodeId> referrers(graph_.node_count(), [&](auto add) {
            for (const NodeId node : nodes)
                graph_.for_each_reference(node, [&](NodeId to) {
                    if (places_[to].class_id != 0) add(index_of(to), node);
                });
        });
        for (std::vector<NodeId> touched = nodes; !touched.empty(); round_++) {
            const std::vector<NodeId> moved = split_classes(touched);
            touched.clear();
            for (const NodeId node : moved)
                for (const NodeId referrer : referrers[index_of(node)])
                    if (std::exchange(places_[referrer].touched_in, round_) != round_) touched.push_back(referrer);
        }
    }

    // Maps every node of a class to its first.
    void merge(NodeMap<NodeId> &survivors) {
        for (const Class &each : std::span(classes_).subspan(1)) {
            keys_[order_[each.begin]] = each.key;
            for (uint32_t at = each.begin; at < each.end; at++) survivors[order_[at]] = order_[each.begin];
        }
    }

private:
    struct Class {
        uint32_t begin = 0; // in order_
        uint32_t end = 0;
        uint64_t key = 0;
    };
    struct Place {
        uint32_t class_id = 0; // 0 for a node that is alone from the start
        uint32_t position = 0;
        uint32_t touched_in = 0;
    };

    void assign(const Class &range, std::size_t class_id) {
        classes_[class_id] = range;
        for (uint32_t at = range.begin; at < range.end; at++) {
            places_[order_[at]].class_id = static_cast<uint32_t>(class_id);
            places_[order_[at]].position = at;
        }
    }

    [[nodiscard]] NodeId class_of(NodeId node) const {
        const uint32_t class_id = places_[node].class_id;
        return class_id != 0 ? NodeId{Interner::max_count + class_id} : node;
    }

    [[nodiscard]] uint64_t key_of(NodeId node) const {
        const uint32_t class_id = places_[node].class_id;
        return class_id != 0 ? classes_[class_id].key : keys_[node];
    }

    template <class Part>
    [[nodiscard]] int compare_parts(Part a, Part b) const {
        a.type = class_of(a.type);
        b.type = class_of(b.type);
        return std::memcmp(&a, &b, sizeof a);
    }

    [[nodiscard]] int compare(NodeId a, NodeId b) const {
        const std::span<const Item> a_items = graph_.items(a);
        const std::span<const Item> b_items = graph_.items(b);
        if (a_items.size() != b_items.size()) return a_items.size() < b_items.size() ? -1 : 1;
        int order = compare_parts(graph_[a], graph_[b]);
        for (std::size_t i = 0; order == 0 && i < a_items.size(); i++) order = compare_parts(a_items[i], b_items[i]);
        return order;
    }

    // The untouched nodes form one part: unlike the rest, they refer to no class that is new.
    std::vector<Class> parts_of(const Class &whole, std::span<NodeId> touched) {
        std::ranges::sort(touched, [&](NodeId a, NodeId b) { return compare(a, b) < 0; });
        const uint32_t first_touched = whole.end - static_cast<uint32_t>(touched.size());
        std::vector<Class> parts;
        if (first_touched != whole.begin) parts.push_back({whole.begin, first_touched, mix(whole.key, round_)});
        for (uint32_t at = first_touched; at < whole.end; at++) {
            const NodeId node = touched[at - first_touched];
            const uint32_t from = std::exchange(places_[node].position, at);
            std::swap(order_[at], order_[from]);
            places_[order_[from]].position = from;
            if (at == first_touched || compare(order_[at - 1], node) != 0) {
                uint64_t key = mix(whole.key, ~uint64_t{round_});
                key = mix(key, key_of(graph_[node].type));
                for (const Item &item : graph_.items(node)) key = mix(key, key_of(item.type));
                parts.push_back({at, at, key});
            }
            parts.back().end++;
        }
        return parts;
    }

    // One round; returns the nodes that changed class. No class changes until all are compared, so order is no matter.
    std::vector<NodeId> split_classes(std::span<NodeId> touched) {
        const auto class_id = [&](NodeId node) { return places_[node].class_id; };
        std::ranges::sort(touched, {}, class_id);
        std::vector<std::pair<uint32_t, std::vector<Class>>> splits;
        for (auto run = touched.begin(); run != touched.end();) {
            const uint32_t id = class_id(*run);
            const auto end = std::find_if(run, touched.end(), [&](NodeId node) { return class_id(node) != id; });
            if (std::vector<Class> parts = parts_of(classes_[id], {run, end}); parts.size() > 1)
                splits.emplace_back(id, std::move(parts));
            run = end;
        }
        std::vector<NodeId> moved;
        for (const auto &[id, parts] : splits) {
            const auto largest = std::ranges::max_element(
                parts, {}, [](const Class &part) { return std::pair(part.end - part.begin, part.key); });
            classes_[id] = {largest->begin, largest->end, classes_[id].key};
            for (const Class &part : parts) {
                if (&part == &*largest) continue;
                classes_.emplace_back();
                assign(part, classes_.size() - 1);
                moved.insert(moved.end(), order_.begin() + part.begin, order_.begin() + part.end);
            }
        }
        return moved;
    }

    const Graph &graph_;
    NodeMap<uint64_t> &keys_;
    NodeMap<Place> places_;
    std::vector<NodeId> order_;
    std::vector<Class> classes_{1};
    uint32_t round_ = 1;
};

// The nodes that share their hash with another, sorted by it.
std::vector<NodeId> look_alikes(std::span<const NodeId> nodes, const NodeMap<uint64_t> &keys) {
    // A counting filter, small enough for the cache, rules out most nodes before the sort.
    std::vector<uint8_t> counts(std::bit_ceil(nodes.size() * 8));
    const auto count_of = [&](NodeId node) -> uint8_t & { return counts[keys[node] & (counts.size() - 1)]; };
    for (const NodeId node : nodes) count_of(node) = count_of(node) == 0 ? 1 : 2;
    std::vector<std::pair<uint64_t, NodeId>> suspects;
    for (const NodeId node : nodes)
        if (count_of(node) > 1) suspects.emplace_back(keys[node], node);
    std::ranges::sort(suspects);
    std::vector<NodeId> alike;
    for (std::size_t i = 0; i < suspects.size(); i++) {
        const uint64_t key = suspects[i].first;
        if ((i != 0 && suspects[i - 1].first == key) || (i + 1 != suspects.size() && suspects[i + 1].first == key))
            alike.push_back(suspects[i].second);
    }
    return alike;
}

} // namespace

Minimized minimize(Graph &graph, std::span<const NodeId> roots, NodeMap<NodeId> meanings, Jobs jobs) {
    HashedNodes hashed = hash_contents(graph, roots, meanings, jobs);
    std::vector<NodeId> &nodes = hashed.nodes;
    NodeMap<uint64_t> &keys = hashed.hashes;
    const std::vector<NodeId> alike = look_alikes(nodes, keys);
    if (alike.empty()) return {std::move(nodes), std::move(meanings), std::move(keys)};

    Refiner refiner(graph, keys);
    for (auto run = alike.begin(); run != alike.end();) {
        const auto end = std::find_if(run, alike.end(), [&](NodeId node) { return keys[node] != keys[*run]; });
        refiner.add_class({run, end});
        run = end;
    }
    refiner.refine();
    NodeMap<NodeId> survivors = identity_map(graph);
    refiner.merge(survivors);

    if (std::erase_if(nodes, [&](NodeId node) { return survivors[node] != node; }) != 0) {
        parallel_slices(nodes.size(), jobs, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; i++)
                graph.for_each_reference(nodes[i], [&](NodeId &to) { to = survivors[to]; });
        });
        for (uint32_t index = 0, count = graph.node_count(); index < count; index++)
            meanings[NodeId{index}] = survivors[meanings[NodeId{index}]];
    }
    return {std::move(nodes), std::move(meanings), std::move(keys)};
}

} // namespace alvis
