#include "dedup/content_hash.hpp"

#include "dedup/hash.hpp"

namespace alvis {
namespace {

class ContentHasher {
public:
    ContentHasher(Graph &graph, const NodeMap<NodeId> &meanings, Jobs jobs)
        : graph_(graph), meanings_(meanings), states_(graph), as_seen_(graph), result_{{}, NodeMap<uint64_t>(graph)},
          name_hashes_(graph.name_count()) {
        parallel_slices(name_hashes_.size(), jobs, [&](std::size_t begin, std::size_t end) {
            for (auto index = static_cast<uint32_t>(begin); index < end; index++)
                name_hashes_[index] = graph.hash(NameId{index});
        });
    }

    HashedNodes run(std::span<const NodeId> roots) {
        visit(NodeId::void_type);
        for (const NodeId root : graph_.prefetching(roots)) visit(meanings_[root]);
        // Hashing one definition may find more.
        for (std::size_t next = 0; next < definitions_.size(); next++) {
            const NodeId id = definitions_[next];
            graph_.for_each_reference(id, [&](NodeId &to) { visit(to = meanings_[to]); });
            finish(id);
        }
        // In the order of their numbers, which is the order in memory.
        for (uint32_t index = 0, count = graph_.node_count(); index < count; index++)
            if (states_[NodeId{index}] != State::unseen) result_.nodes.push_back(NodeId{index});
        return std::move(result_);
    }

private:
    enum class State : uint8_t {
        unseen,
        open,
        hashed,
        // It reaches a cycle that no name cuts. Where a walk enters a cycle is arbitrary, so such a node is hashed
        // without what it refers to.
        endless,
    };

    void visit(NodeId start) {
        if (states_[start] != State::unseen) return;
        stack_.push_back(start);
        while (!stack_.empty()) {
            const NodeId id = stack_.back();
            if (states_[id] == State::unseen && open(id)) continue;
            stack_.pop_back();
            if (states_[id] != State::open) continue;
            states_[id] = finish(id) ? State::hashed : State::endless;
            as_seen_[id] = result_.hashes[id];
        }
    }

    // Returns whether it stacked anything.
    bool open(NodeId id) {
        if (const Node &node = graph_[id]; is_named_definition(node)) {
            states_[id] = State::hashed;
            as_seen_[id] = name_hashes_[index_of(node.name)];
            definitions_.push_back(id);
            return false;
        }
        states_[id] = State::open;
        const std::size_t height = stack_.size();
        graph_.for_each_reference(id, [&](NodeId &to) {
            to = meanings_[to];
            if (states_[to] == State::unseen) stack_.push_back(to);
        });
        return stack_.size() != height;
    }

    // Returns whether all that it refers to went into the hash.
    bool finish(NodeId id) {
        const Node &node = graph_[id];
        uint64_t own =
            mix(name_hashes_[index_of(node.name)], static_cast<uint64_t>(node.kind) | uint64_t{node.encoding} << 8 |
                                                       uint64_t{node.flags} << 16 | uint64_t{node.alignment} << 32);
        own = mix(mix(own, node.size), node.count);
        uint64_t referred = as_seen_[node.type];
        bool is_finite = id == NodeId::void_type || states_[node.type] == State::hashed;
        for (const Item &item : graph_.items(id)) {
            own = mix(mix(own, name_hashes_[index_of(item.name)] + item.value),
                      static_cast<uint64_t>(item.role) | uint64_t{item.flags} << 8 |
                          uint64_t{item.alignment_code} << 16 | uint64_t{item.bit_size} << 32);
            referred = mix(referred * 3, as_seen_[item.type]);
            is_finite &= states_[item.type] == State::hashed;
        }
        result_.hashes[id] = is_finite ? mix(own, referred * 5) : own;
        return is_finite;
    }

    Graph &graph_;
    const NodeMap<NodeId> &meanings_;
    NodeMap<State> states_;
    NodeMap<uint64_t> as_seen_; // what a node adds to the hash of one that refers to it
    HashedNodes result_;
    std::vector<uint64_t> name_hashes_;
    std::vector<NodeId> stack_;
    std::vector<NodeId> definitions_;
};

} // namespace

HashedNodes hash_contents(Graph &graph, std::span<const NodeId> roots, const NodeMap<NodeId> &meanings, Jobs jobs) {
    return ContentHasher(graph, meanings, jobs).run(roots);
}

} // namespace alvis
