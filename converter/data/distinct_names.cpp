#include "converter/data/distinct_names.hpp"

#include <utility>

namespace alvis {

bool DistinctNames::holds_for(NodeId record) {
    constexpr uint64_t steps_for_each_item = 64;
    steps_left_ += steps_for_each_item * graph_.items(record).size();
    last_calls_.resize(graph_.name_count());
    call_++;
    for (parts_ = {record}; !parts_.empty();) {
        const NodeId part = parts_.back();
        parts_.pop_back();
        if (steps_left_ <= graph_.items(part).size()) return false;
        steps_left_ -= graph_.items(part).size() + 1;
        if (is_alias(graph_[part].kind)) parts_.push_back(graph_[part].type);
        for (const Item &item : graph_.items(part)) {
            if (item.role != Role::member && item.role != Role::base) continue;
            if (item.role == Role::base || item.name == NameId::none)
                parts_.push_back(item.type);
            else if (std::exchange(last_calls_[index_of(item.name)], call_) == call_)
                return false;
        }
    }
    return true;
}

} // namespace alvis
