//! What is reported, where, and how it reads.

use multiprogs_compiler::{Code, Options, Severity, Warnings, compile_text};

use crate::support::{build, codes};

/// For each code that one small text can cause: the text, and every diagnostic that it gets.
const EXAMPLES: &[(&str, &str)] = &[
    ("#include \"gone.qc\"\nnoise", "E101@1"),
    ("string s = \"a\\q\";\nvector v = '1 x';\nfloat @f;\n/* open", "E102@1 E102@2 E102@3 E102@4"),
    ("#iffy\n#endif\n#if (\n", "E103@1 E103@2 E103@3 E103@3"),
    ("#ifndef GUARD\nfloat a, ;", "W107@1"),
    ("float NO = 0, YES = 1; void(entity e) f = { e = NO;\ne = YES; };", "E303@2"),
    ("#error no\n#warning hm", "E104@1 W101@2"),
    ("#define F(a, b) a\nfloat x = F(1);\nfloat y = F(1, 2, 3);", "E105@2 W106@3"),
    ("$frame a a\nfloat x = $b;", "W103@1 E106@2"),
    ("#include \"test.qc\"", "E107@1"),
    ("#define A 1\n#define A 1\n#define A 2", "W102@3"),
    (
        "void() f = {\nfloat x = ;\nx = 1\nif (x) { g(; }\nelse }\nfloat y = z;",
        "E201@2 E301@3 E201@3 E201@4 E201@5 E301@6",
    ),
    ("void() f = {\nvoid() g = {};\nvoid() h = {};", "E201@2"),
    ("struct s { float x = 1; };\n#merge other.dat\n#pragma target h2", "E203@1 E203@2 E203@3"),
    (
        "class A { float 1;\nmystery m;\nfloat x; };\nfloat(A a) f = { return a.x + a.y; };",
        "E201@1 E301@2 E301@4",
    ),
    ("class A;\nclass B : A { float x = 1; };", "E303@2 E201@2"),
    ("accessor A : float { get float x = { return 1; }; };\nvoid(A a) f = { a.x = 1; };", "E304@2"),
    ("void(__out float x) f = { f(1);\nx = va_arg(0, float); };", "E304@1 E310@2"),
    ("void(float a) f = { static void() g = {\na = 1; }; };", "E301@2"),
    ("void(__int64 a) f = { f(1); };", "E309@1"),
    (
        "#pragma target fte\nvoid(float *p) g = {};\nvoid(float *p) f = { float a; g(&a);\nf(&a); };",
        "W215@4",
    ),
    (
        "#pragma target fte\nvar void(float *p) slot; void(float *p) f = { float a;\nslot(&a); };\nvoid() g = { slot = f; };",
        "W215@3",
    ),
    ("void() f = { x = 1;\nx = y; };", "E301@1 E301@2"),
    ("float a;\nstring a;\nvoid() f = {};\nvoid() f = {};", "E302@2 E302@4"),
    (
        "void(vector v) f = { v = 1;\nv = v + \"s\";\nv(); v.w = 1; };",
        "W212@1 E303@2 E303@3 E303@3",
    ),
    ("struct s {\ns inner; };", "E303@2"),
    (
        "const float K = 1; void(float a) f = { K = 2;\n3 = a;\na + a = 1; };",
        "E304@1 E304@2 W214@3 E304@3",
    ),
    ("float a;\nfloat b = a;", "E305@2"),
    ("void() g; void() unused;\nvoid() f = { g(); };", "E306@2"),
    ("void() f = { break;\ngoto nowhere;\ncase 1: ; };", "E307@1 E307@2 E307@3"),
    ("float a[0], b[2] = {1, 2,\n3}; void() f = {\nb[2] = 1; };", "E308@1 E308@2 E308@3"),
    ("float g; void(int i, float *p) f = { g = i;\np = &g;\ng = *p; };", "E309@1 E309@2 E309@3"),
    (
        "void(...) p = #1; void() f = { p(1, 2, 3, 4, 5, 6, 7, 8, 9);\nf(1, 2, 3, 4, 5, 6, 7, 8, 9); };",
        "W208@1 E310@2",
    ),
    ("noref const float A = 1;\nfloat A = 2, B = 1;\nfloat B = 2;", "W206@2 E302@3"),
    ("float a\nfloat b;", "W104@1"),
    ("float(float a) f = { return a !== 1; };\nvector v = '1,2,3';", "W105@1 W105@2"),
    ("void(float a, float r) f = { r = a && a;\nr = (a && a);\nif ((r = a) || a) {} };", "W201@1"),
    ("float(float a) f = { float x, y; if (a) x = y = 1; else y = 2;\nreturn x + y; };", "W202@2"),
    ("void(string s) f = { if (s) {}\nif (!s) {}\nif (s != \"\") {} };", "W203@1"),
    ("float(float a) f = { return a && a ? 1 : 2; };", "W204@1"),
    ("var void() slot; float() f = { slot = f; return 1; };", "W205@1"),
    ("float g; void() f = { float g;\nfloat g; };", "W207@1 W206@2"),
    ("void(float a) f = { f();\nf(1, 2); };", "W208@1 W208@2"),
    ("float(float a) f = { if (a) return;\n};\nvoid() g = { return 1; };", "W209@1 W209@2 W209@3"),
    ("float K = 1; void() f = { K = 2;\nf; };", "W210@1 W211@2"),
    (".string s; void(.float x) f = { f(s); };", "W212@1"),
    ("extern void() g; void() f = { g(); };", "W213@1"),
    (
        "#pragma warning disable W211 Q302\nvoid() f = { f; };\n#pragma warning enable no-effect\nvoid() g = { g; };",
        "W211@4",
    ),
];

#[test]
fn each_mistake_gets_its_code_on_its_line() {
    let outcomes =
        EXAMPLES.iter().map(|&(source, expected)| (source, expected, codes(&build(source))));
    let wrong: Vec<_> = outcomes.filter(|(_, expected, found)| expected != found).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn only_errors_withhold_the_progs() {
    for (source, expected) in EXAMPLES {
        assert_eq!(build(source).progs.is_none(), expected.contains('E'), "{source}");
    }
}

#[test]
fn the_full_form_shows_the_line_and_what_to_do() {
    let diagnostics =
        build("float health;\r\nvoid() f = {\r\n\tif (1) helth = 2;\r\n};").diagnostics;
    assert_eq!(diagnostics[0].to_string(), "test.qc:3:9: error: nothing is called `helth` [E301]");
    let expected = "\
test.qc:3:9: error: nothing is called `helth` [E301]
     3 | \tif (1) helth = 2;
       | \t       ^^^^^
       = help: did you mean `health`?";
    assert_eq!(diagnostics[0].in_full().to_string(), expected);
}

#[test]
fn a_mistake_in_a_macro_is_shown_where_it_is_used() {
    let diagnostics = build("#define TWICE(x) \"s\" + x\nfloat f = TWICE(1);").diagnostics;
    assert!(
        diagnostics[0]
            .in_full()
            .to_string()
            .contains("2 | float f = TWICE(1);\n       |           ^^^^^^^^\n")
    );
}

#[test]
fn an_excerpt_is_short_and_cannot_control_the_terminal() {
    let source =
        [&b" ".repeat(5000)[..], b"/* \x1B[2J\xFF */ float f = g;", &b" ".repeat(5000)].concat();
    let location = build(source).diagnostics.remove(0).location.unwrap();
    assert!(location.excerpt.len() < 300 && !location.excerpt.contains('\x1B'));
    assert_eq!(
        (location.column, location.excerpt.chars().nth(location.marked.start)),
        (5023, Some('g'))
    );
}

#[test]
fn a_warning_can_be_hidden_or_made_an_error() {
    let with = |default, own| {
        let warnings = Warnings { default, by_code: [(Code::NoEffect, own)].into() };
        let build = compile_text(
            "test.qc",
            "void() f = { f; }\nfloat a",
            &Options { warnings, ..Options::default() },
        );
        (codes(&build), build.progs.is_some())
    };
    assert_eq!(with(Some(Severity::Warning), None), ("W104@2".into(), true));
    assert_eq!(with(None, Some(Severity::Error)), ("W211@1".into(), false));
}

#[test]
fn the_manual_lists_every_code() {
    let manual = include_str!("../../../docs/language.md");
    for code in Code::ALL {
        assert!(manual.contains(&format!("| {} | `{}` |", code.id(), code.name())), "{code:?}");
    }
}
