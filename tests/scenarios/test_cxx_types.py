"""The C++ data model, and names as people type them."""
import pytest

from harness import CXX_COMPILERS, LOADER, PROGRAMS

WIDGET = "struct Widget { virtual ~Widget(); Widget(); long id; };\n"


@pytest.mark.parametrize("command", [
    "g++ -O0", "g++ -O2 -flto", "g++ -O1 -gdwarf-4 -fdebug-types-section", "clang++-19 -O0 -fstandalone-debug",
    "clang++-19 -O2 -fstandalone-debug -gsimple-template-names -stdlib=libc++"])
def test_classes(work, command):
    work.run(*command.split(), "-g", "-std=c++17", PROGRAMS / "classes.cpp", *LOADER, "-o", "app")
    work.alvis("embed", "--strip", "-fprune=0", "app")
    assert work.run("./app") == "passed\n"


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_e4_a_class_is_completed_from_the_unit_that_defines_it(work, compiler):
    work.build(compiler, {"user.cpp": WIDGET + "struct Panel : Widget { Widget parts[2]; } panel; int main() {}",
                          "widget.cpp": WIDGET + "Widget::Widget() {} Widget::~Widget() {}"})
    dump = work.convert("app")
    assert dump.target(dump.type("Panel")["bases"][0]) == dump.type("Widget")
    assert dump.target(dump.member("Panel", "parts"))["size"] == 32


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_e7_an_opaque_enum_gives_way_to_its_definition(work, compiler):
    user = "struct User { Mode mode; }"
    work.build(compiler, {"a.cpp": f"enum class Mode : short; enum class Only : char; Only only; {user} a; int main() {{}}",
                          "b.cpp": f"enum class Mode : short {{ on = 4 }}; {user} b;"})
    dump = work.convert("app")
    assert dump.target(dump.member("User", "mode"))["enumerators"] == [{"name": "on", "value": 4}]
    assert dump.type("Only")["size"] == 1


def test_e8_a_class_is_one_whichever_declaration_came_first(work):
    box = "template <class E, class A> struct Box { E value; };"
    work.build("g++", {"a.cpp": f"template <class, class = int> struct Box; {box} Box<long> a; int main() {{}}",
                       "b.cpp": f"{box} extern template class Box<long, int>; Box<long, int> b;"})
    assert len(work.convert("app").type("Box<long, int>")["arguments"]) == 2


def test_gcc_and_clang_units_share_their_types(work):
    box = "template <class T> struct Box { T value; const char *text; };"
    work.build("g++", {"a.cpp": box + "Box<unsigned long> a; Box<const short *> a2;"}, "-c", output="a.o")
    work.build("clang++-19", {"b.cpp": box + "Box<unsigned long> b; Box<const short *> b2; int main() {}"}, "a.o")
    dump = work.convert("app")
    assert dump.symbol("a")["type"] == dump.symbol("b")["type"] == dump.type("Box<unsigned long>")["id"]
    assert dump.symbol("a2")["type"] == dump.symbol("b2")["type"]


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_a_declaration_in_an_unnamed_namespace_joins_no_other_unit(work, compiler):
    work.build(compiler, {"a.cpp": "namespace { struct Secret; } static Secret *a __attribute__((used)); int main() {}",
                          "b.cpp": "namespace { struct Secret { int i; }; } static Secret b __attribute__((used));"})
    dump = work.convert("app")
    assert dump.target(dump.target(dump.symbol("a")))["kind"] == "forward"


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_the_data_holds_no_source_paths_and_none_of_the_loaders_names(work, compiler):
    work.build(compiler, {"secret_folder/main.cpp": """#include <alvis/alvis.h>
        template <class F> struct Task { F run; };
        int main() {
            alvis_db db; alvis_member member; alvis_open_self(&db);
            auto run = [] { return 1; };
            Task<decltype(run)> task{run};
            return alvis_find_member(ALVIS_TYPE_OF(task.run()), "x", &member);
        }"""}, *LOADER, "-fno-eliminate-unused-debug-types")
    dump = work.convert("-fprune=0", "app")
    assert any(each["name"].startswith("Task<") for each in dump.types.values())
    data = (work / "out.alvis").read_bytes()
    assert b"secret_folder" not in data and b"main.cpp" not in data and b"alvis_" not in data and b"ALVIS_" not in data


@pytest.mark.parametrize("command", ["g++", "clang++-19", "clang++-19 -gsimple-template-names"])
def test_names_as_in_source_at_the_default_level(work, command):
    names = ["std::vector<uint8_t>", "std::array<std::size_t, 2>", "Box<int64_t>", "std::map<int, std::string>", "Letter<'\\xfe'>",
             "Hook<&state>", "Call<run>", "Box<const char (&)[3]>", "Box<int (Plain::*)(int) const>",
             "Pen<ink::Colour::blue>", "Pen<ink::Colour::red>::Tip", "Hook<nullptr>", "Box<Call<nullptr>>", "Field<nullptr>",
             "Method<nullptr>", "Mixed<nullptr, 0, nullptr, nullptr>", "Any<nullptr>"]
    compiler, *flags = command.split()
    work.build(compiler, """#include <array>
        #include <cstdint>
        #include <map>
        #include <string>
        #include <vector>
        template <class T> struct Box {}; template <char C> struct Letter {};
        template <int *P> struct Hook {}; template <void (*F)()> struct Call {};
        namespace ink { enum class Colour { red, blue }; } template <ink::Colour> struct Pen { struct Tip {}; };
        struct Plain; template <int Plain::*> struct Field {}; template <void (Plain::*)()> struct Method {};
        template <int Plain::*, int, int *, decltype(nullptr)> struct Mixed {}; template <auto V> struct Any {};
        template <auto V> struct Number {}; Number<0> zero;
        struct Plain { __attribute__((used)) operator long() const { return std::is_same_v<int, long>; } };
        int state; void run() {} int main() {}
        """ + "".join(f"{name} v{i};" for i, name in enumerate(names)), "-std=c++17", *flags)
    dump = work.convert("app")
    for i, name in enumerate(names):
        assert [each["id"] for each in work.dump("out.alvis", name).matches] == [dump.resolve(dump.target(dump.symbol(f"v{i}")))["id"]]
    assert work.dump("out.alvis", "Plain::operator long int").functions
    assert "nothing is named" in work.refusal("dump", "out.alvis", "Number<nullptr>")


@pytest.mark.parametrize("command", ["g++", "clang++-19", "clang++-19 -gdwarf-4 -gstrict-dwarf"])
def test_names_that_the_dwarf_does_not_spell_out(work, command):
    """Under -gstrict-dwarf clang flags no default argument, as clang 14 flags few."""
    compiler, *flags = command.split()
    work.build(compiler, """#include <memory>
        #include <set>
        #include <unordered_map>
        typedef struct { enum Mode { fast } mode; } Options; Options options; Options::Mode mode;
        typedef struct { struct Mode { char c; } *modes[2]; } Other; Other other; Other::Mode other_mode;
        std::unordered_map<int, long> map; std::unique_ptr<int> owner; std::set<int, std::less<long>> odd;
        int main() {}""", *flags)
    dump = work.convert("app")
    for name, variable in [("Options::Mode", "mode"), ("Other::Mode", "other_mode"), ("std::unordered_map<int, long>", "map"),
                           ("std::unique_ptr<int>", "owner"), ("std::set<int, std::less<long>>", "odd")]:
        assert [each["id"] for each in work.dump("out.alvis", name).matches] == [dump.target(dump.symbol(variable))["id"]]
    assert "nothing is named" in work.refusal("dump", "out.alvis", "std::set<int>")


def test_a_struct_that_gxx_names_by_its_whole_typedef_gets_the_last_word(work):
    work.build("gcc", "int in_c;", "-c", output="c.o")
    work.build("g++", "#include <cstdarg>\nvoid take(va_list) {} int main() {}", "c.o")
    assert not [each for each in work.convert("-fprune=0", "app").types.values() if "typedef" in each.get("name", "")]


@pytest.mark.parametrize("c,cxx", [("gcc", "g++"), ("clang-19", "clang++-19")])
def test_e6_a_header_that_c_and_cxx_share_gives_one_struct(work, c, cxx):
    shared = "#include <stdbool.h>\n#include <stddef.h>\nstruct shared { bool flag; wchar_t letter; }"
    work.build(c, shared + " in_c;", "-c", output="c.o")
    work.build(cxx, shared + " in_cxx; int main() {}", "c.o")
    assert work.convert("app").type("shared")["size"] == 8


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_e4_a_template_of_an_internal_type_is_internal(work, compiler):
    box = "template <class T> struct Box { T value; };"
    work.build(compiler, {"a.cpp": box + "namespace { struct X { char c; }; } static Box<X> *a __attribute__((used)); int main() {}",
                          "b.cpp": box + "namespace { struct X { long l[9]; }; } static Box<X> b __attribute__((used));"})
    dump = work.convert("app")
    assert dump.target(dump.target(dump.symbol("a"))).get("size") != 72


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_hidden_parameters_are_not_passed_off_as_absent(work, compiler):
    work.build(compiler, """struct B { int v; }; struct D : virtual B { D(int); virtual ~D(); };
        D::D(int a) { v = a; } D::~D() {} int main() {}""", "-O2")
    dump, linker = work.convert("app"), work.addresses("app")
    callable_at = {each.get("address"): not each.get("no_call") for each in dump.symbols("D::D")}
    assert callable_at[linker["_ZN1DC1Ei"]] and not callable_at[linker["_ZN1DC2Ei"]]
    assert all(each["parameters"] for each in dump.symbols("operator delete"))
