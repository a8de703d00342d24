// A little of everything that C++ adds.
namespace outer {
inline namespace v1 {
enum class Mode : unsigned char { on = 1 };
struct Root {
    int root;
};
template <class T, Mode M, class... Rest>
class Box : public virtual Root {
public:
    struct Inner {
        T *pointer;
    };
    static int count;
    int get(T &&value) const { return static_cast<int>(sizeof value); }

private:
    Inner inner;
    int Root::*member;
    decltype(nullptr) nothing;
};
} // namespace v1
} // namespace outer

namespace {
struct Hidden {};
} // namespace

outer::Box<const char *, outer::Mode::on, Hidden, int (*)(char), short[2]> box;

int main() {
    return box.get("") + [] { return 1; }();
}
