//! The index for editors: what each name refers to, in sound code and in broken code.

use std::path::Path;

use multiprogs_compiler::index::{Index, Members, Spelling, TokenKind, tokens};
use multiprogs_compiler::{Build, Memory, Options, analyse, compile};

fn index(source: &str) -> Index {
    let (path, files) = (Path::new("test.qc"), Memory(&[("test.qc", source.as_bytes())]));
    let (build, index) = analyse(path, &files, &Options::default());
    let plain = compile(path, &files, &Options::default());
    assert_eq!(build.diagnostics, plain.diagnostics);
    let bytes = |build: Build| build.progs.map(|progs| progs.to_bytes("test").unwrap());
    assert_eq!(bytes(build), bytes(plain));
    index
}

/// In `marked`, a `^` stands before a definition and a `@` before each other mention of it.
#[track_caller]
fn check(marked: &str, detail: &str) {
    let marks = marked.match_indices(['^', '@']).enumerate();
    let marks: Vec<_> = marks.map(|(earlier, (at, mark))| (at - earlier, mark)).collect();
    let home = marks.iter().find(|(_, mark)| *mark == "^").unwrap().0;
    let index = index(&marked.replace(['^', '@'], ""));
    let id = index.files[0].mentions_at(home).next().unwrap().definition;
    let definition = &index.definitions[id];
    assert_eq!((definition.range.start, definition.detail.as_str()), (home, detail));
    let found = index.files[0].mentions.iter();
    let found = found.filter(|it| it.definition == id && it.spelling == Spelling::Written);
    let found: Vec<_> = found.map(|it| it.range.clone()).collect();
    let wanted: Vec<_> = marks.iter().map(|&(at, _)| at..at + definition.name.len()).collect();
    assert_eq!(found, wanted);
}

#[test]
fn globals_and_fields() {
    check("void(float) @f; void g() { @f(1); } void(float x) ^f = { @f(x); };", "void(float x) f");
    check(
        "void(string s, ...) ^say = #23; void g() { @say(\"\"); }",
        "void(string s, ...) say = #23",
    );
    check("float ^N = 4; float a[@N]; float f(float N) { return N; }", "float N = 4");
    check("vector ^v; float f() { return @v_x + @v.y; }", "vector v");
    check(
        ".vector ^o; .vector @o; void f(entity e, float o) { e.@o_z = e.@o.x + o; }",
        ".vector o",
    );
}

#[test]
fn locals_parameters_and_labels() {
    check("float x; float(float ^x) f = { return @x; }; float g() { return x; }", "float x");
    check("void f() { { float ^a = 1; } { float @a; @a++; } } void g() { float a; }", "float a");
    check("void f() { static float ^calls; @calls++; }", "float calls");
    check("float f() { const float ^k = 2; return @k; }", "float k = 2");
    check("void f() { goto @end; ^end: goto @end; } void g() { end: return; }", "end:");
}

#[test]
fn types_members_and_enums() {
    check("struct ^pair { float a; }; @pair p; void f(@pair q) {}", "struct pair");
    check("typedef float(float x) ^curve; var @curve c;", "typedef float(float x) curve");
    check(
        "struct s { vector ^a; }; s p[2]; float a; void f() { a = p[1].@a_x + p[0].@a.y; }",
        "vector a",
    );
    check("enum { A, ^B }; float x = @B;", "float B = 1");
    check("enum class e { A, ^B }; float x = e::@B;", "float B = 1");
}

#[test]
fn classes_and_accessors() {
    check(
        "class a { float ^n; void m() { @n++; } }; class b : a {}; void f(b o) { o.@n = 1; }",
        ".float n",
    );
    check(
        "class a { virtual void ^m() {} }; class b : a { virtual void @m(); };
        void b::@m() { super::@m(); } void f(b o) { o.@m(); }",
        "void() m",
    );
    check(
        "accessor a : float { get float ^p = { return 1; }; set float @p = {}; }; void f(a o) { o.@p += 1; }",
        "float p",
    );
}

#[test]
fn macros_and_frames() {
    check("#define ^TWICE(x) x * 2\nfloat a = @TWICE(@TWICE(1));", "#define TWICE(x) x * 2");
    check("$frame a ^b\nfloat n = $@b;", "$b = 1");
    check(
        ".float ^hp;\n#define HP(e) e.@hp\nfloat f(entity e) { return HP(e) + e.@hp; }",
        ".float hp",
    );
    check("float ^g;\n#define ID(x) x\nfloat f() { return ID(@g); }", "float g");
}

#[test]
fn a_pasted_name_is_not_written_anywhere() {
    let index = index("float ab;\n#define P(x) a##x\nfloat f() { return P(b); }");
    let of_global =
        index.files[0].mentions.iter().filter(|it| index.definitions[it.definition].name == "ab");
    let spellings: Vec<_> = of_global.map(|it| it.spelling).collect();
    assert_eq!(spellings, [Spelling::Written, Spelling::Assembled]);
}

#[test]
fn it_reads_on_where_a_build_would_stop() {
    let rest = "float ^x; float g() { return @x; }";
    check(&format!("#include \"absent.qh\"\n{rest}"), "float x");
    check(&format!("void f() {{ if (1) {{ void h() {{}} {rest}"), "float x");
    check(&format!("void f() {{ {} }} {rest}", "1 + ; ".repeat(150)), "float x");
}

#[test]
fn a_library_name_that_is_not_used_is_indexed_but_not_built() {
    check("#pragma library\n.float ^spare;", ".float spare");
}

#[test]
fn a_value_knows_its_members() {
    let index = index("struct s { entity owner; }; .s things[2];");
    let Members::Record(record) = index.definitions.last().unwrap().members else { panic!() };
    let owner = &index.definitions[index.records[record][0]];
    assert_eq!((owner.name.as_str(), owner.members), ("owner", Members::Fields));
}

#[test]
fn tokens_leave_out_comments_and_survive_open_strings() {
    let found: Vec<_> =
        tokens(b"\xEF\xBB\xBFf(/* x */ $a, \"b").map(|it| (it.kind, it.range)).collect();
    use TokenKind::*;
    assert_eq!(
        found,
        [(Name, 3..4), (Other, 4..5), (Frame, 13..15), (Other, 15..16), (String, 17..19)]
    );
}
