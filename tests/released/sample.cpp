// What the files in the folders beside this one were made from.
#include <alvis/alvis.h>

namespace geo {
enum class Colour : signed char { red = -1, green = 2 };
enum Wide : unsigned __int128 { top = static_cast<unsigned __int128>(1) << 100 };
struct Named {
    virtual ~Named();
    const char *name;
};
template <class T, int Size>
struct Row {
    T cells[Size][2];
};
class Shape : public virtual Named {
    unsigned low : 3, high : 9;

public:
    static int made;
    union {
        double ratio;
        Wide wide;
    };
    Row<Colour, 3> row;
    int Shape::*chosen;
    volatile float *samples;
    int count;
    int (*log)(const char *, ...);
    int area(int scale) const;
};
using Handle = Shape &;
Named::~Named() = default;
int Shape::made;
int Shape::area(int scale) const { return scale * count; }
} // namespace geo
ALVIS_COUNT(geo::Shape, samples, count);

// Enough alike for compression to gain.
template <int Depth>
struct Nest {
    Nest<Depth - 1> inner;
};
template <>
struct Nest<0> {};
Nest<30> nest;

// Enough enumerators for an index.
#define FOUR(x) x##d, x##c, x##b, x##a
#define SIXTEEN(x) FOUR(x##d), FOUR(x##c), FOUR(x##b), FOUR(x##a)
#define SIXTY_FOUR(x) SIXTEEN(x##d), SIXTEEN(x##c), SIXTEEN(x##b), SIXTEEN(x##a)
enum class Large { SIXTY_FOUR(d), SIXTY_FOUR(c), SIXTY_FOUR(b), SIXTY_FOUR(a), below = -1 } large;

alvis_type marked() { return ALVIS_TYPE_OF(geo::Shape); }
geo::Shape shape;
thread_local long per_thread;
extern "C" int draw(geo::Handle what, int times) { return what.area(times); }
