// Prints the bytes of stack that each call uses, plan compilation included.
#include <alvis/alvis.hpp>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <ucontext.h>
#include <unordered_map>
#include <variant>
#include <vector>

// Each `index` is a distinct type, which has no plan yet.
template <int index>
struct Node {
    std::string name = "a name that is too long for the local buffer";
    double weight = 0.1;
    std::optional<int> limit = 3;
    std::variant<int, std::string> label = "text";
    std::unordered_map<int, std::vector<std::string>> groups = {{1, {"a"}}, {2, {"b", "c"}}};
    std::map<std::string, std::vector<float>> series = {{"x", {1.5F}}};
    std::vector<Node> children;
};

namespace {

char text[1 << 20];
alvis_value root;
alvis_status status;

// The stack is filled with a pattern, and the lowest byte that changes marks the peak.
template <int index>
void measure_call(const char *name, void (*call)(), int depth = 100) {
    constexpr char pattern = 0x5a;
    Node<index> tree;
    Node<index> *leaf = &tree;
    for (; depth != 0; depth--) leaf = &leaf->children.emplace_back();
    root = ALVIS_VALUE(tree);
    std::vector<char> stack(1 << 20, pattern);
    ucontext_t caller;
    ucontext_t callee;
    getcontext(&callee);
    callee.uc_stack = {.ss_sp = stack.data(), .ss_size = stack.size()};
    callee.uc_link = &caller;
    makecontext(&callee, call, 0);
    swapcontext(&caller, &callee);
    const auto peak = std::find_if(stack.begin(), stack.end(), [](char byte) { return byte != pattern; });
    printf("%s %s %td\n", name, status == ALVIS_OK ? "ok" : "failed", stack.end() - peak);
}

alvis_output get_output() { return alvis_to_buffer(text, sizeof text, nullptr); }

} // namespace

int main() {
    static int is_equal;
    static uint64_t hash;
    static size_t length;
    measure_call<0>("print", [] { status = alvis_print(get_output(), root, nullptr); });
    measure_call<1>("print_deep", [] { status = alvis_print_deep(get_output(), root, nullptr); });
    measure_call<2>("equal", [] { status = alvis_equal(root, root, &is_equal, nullptr, nullptr); });
    measure_call<3>("hash", [] { status = alvis_hash(root, &hash, nullptr, nullptr); });
    measure_call<4>("set", [] { status = alvis_set_text(root, "children[0].weight", "1e-300"); });
    measure_call<5>("schema", [] { status = alvis_to_json_schema(get_output(), root, nullptr, nullptr); });
    measure_call<6>(
        "to_json", [] { status = alvis_to_json(alvis_to_buffer(text, sizeof text, &length), root, nullptr, nullptr); });
    // The target has no children, whose destructors would recurse.
    measure_call<7>("from_json", [] { status = alvis_from_json(root, text, length, nullptr, nullptr); }, 0);
}
