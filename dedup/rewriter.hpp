#pragma once

#include "dedup/graph_writer.hpp"

namespace alvis {

// Copies shapes (unit.hpp) from the bottom up, with some of their parts replaced. Shapes may be of any depth.
class Rewriter {
public:
    struct Step {
        NodeId node;   // stands in for the one that was asked about
        bool is_final; // otherwise what it refers to is rewritten in turn
    };

    explicit Rewriter(GraphWriter &writer) : writer_(writer), results_(writer.graph()) {}

    // Results are remembered until this is called.
    void forget() { epoch_++; }

    // `decide(node)` returns a Step. It is asked only about nodes that are older than the rewriter.
    template <class Decide>
    NodeId rewrite(NodeId shape, Decide decide) {
        const auto is_done = [&](NodeId node) { return results_[node].epoch == epoch_; };
        if (!is_done(shape)) stack_.push_back(shape);
        while (!stack_.empty()) {
            const NodeId node = stack_.back();
            const std::size_t height = stack_.size();
            if (!is_done(node)) {
                const Step step = decide(node);
                if (!step.is_final)
                    writer_.graph().for_each_reference(step.node, [&](NodeId to) {
                        if (!is_done(to)) stack_.push_back(to);
                    });
                if (stack_.size() != height) continue;
                results_[node] = {epoch_, step.is_final ? step.node : copy(step.node)};
            }
            stack_.pop_back();
        }
        return results_[shape].node;
    }

private:
    struct Result {
        uint32_t epoch = 0;
        NodeId node{};
    };

    NodeId copy(NodeId original) {
        const Graph &graph = writer_.graph();
        bool changes = false;
        graph.for_each_reference(original, [&](NodeId to) { changes |= results_[to].node != to; });
        if (!changes) return original;
        Node node = graph[original];
        items_.assign(graph.items(original).begin(), graph.items(original).end());
        node.type = results_[node.type].node;
        for (Item &item : items_) item.type = results_[item.type].node;
        return writer_.intern(node, items_);
    }

    GraphWriter &writer_;
    NodeMap<Result> results_;
    uint32_t epoch_ = 1;
    std::vector<NodeId> stack_;
    std::vector<Item> items_;
};

} // namespace alvis
