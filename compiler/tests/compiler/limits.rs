//! Sources at and past each limit.

use multiprogs_compiler::{Code, Disk, Options, Target, compile, compile_text};
use multiprogs_dat::Format;

use crate::support::{build, codes, progs};

fn in_function(body: String) -> String {
    format!("void(float x) f = {{ {body} }};")
}

#[test]
fn deep_nesting_is_refused_once() {
    let nestings = [
        ("(", "x", ")"),
        ("{", "", "}"),
        ("!", "x", ""),
        ("if (x) ", ";", ""),
        ("x = ", "x", ""),
        ("x + ", "x", ""),
        ("f(", "x", ")"),
        ("x ? x : ", "x", ""),
        (". ", "float y", ""),
    ];
    for (open, middle, close) in nestings {
        let source =
            in_function(format!("{}{middle}{};", open.repeat(100_000), close.repeat(100_000)));
        assert_eq!(codes(&build(source)), "E202@1", "{open}");
    }
}

#[test]
fn what_generators_really_write_is_accepted() {
    let bodies = [
        format!("x = {}x{};", "(".repeat(900), ")".repeat(900)),
        format!("x = x{};", " % x".repeat(7_000)),
        format!("x = x{};", " + x".repeat(19_000)),
        format!("{} x = 1;", "if (x) return; else ".repeat(10_000)),
    ];
    for body in bodies {
        assert_eq!(codes(&build(in_function(body))), "");
    }
}

#[test]
fn runaway_macros_are_refused() {
    let doubling: String = (0..40).map(|n| format!("#define M{} M{n} M{n}\n", n + 1)).collect();
    let nested = |name: &str| format!("{}x{}", format!("{name}(").repeat(40), ")".repeat(40));
    let sources = [
        format!("#define M0 ;\n{doubling}M40"),
        format!("#define M0\n{doubling}M40"),
        format!("#define TWO(x) x x\n{}", nested("TWO")),
        format!("#define GLUE(x) x##x\n#define LONGER(x) GLUE(x)\n{}", nested("LONGER")),
        format!("#define F(x) x\n{}x{}", "F(".repeat(50_000), ")".repeat(50_000)),
    ];
    for source in sources {
        let kinds: Vec<_> =
            build(&source).diagnostics.iter().map(|diagnostic| diagnostic.code).collect();
        assert_eq!(kinds, [Code::Runaway], "{source:.60}");
    }
}

#[test]
fn errors_stop_at_a_hundred() {
    let diagnostics = build("float = 1;\n".repeat(500)).diagnostics;
    assert_eq!((diagnostics.len(), diagnostics[100].code), (101, Code::TooManyErrors));
}

#[test]
fn an_overflow_names_what_filled_up_and_only_fte_widens_the_format() {
    let overflows = [
        ("float a[70000];".to_owned(), "the globals take 70030 words"),
        (
            in_function(format!("if (x) {{ {} }}", "x++;".repeat(40_000))),
            "a jump here spans 40001 statements",
        ),
    ];
    for (source, complaint) in overflows {
        let error = build(&source).diagnostics.remove(0);
        assert!(error.code == Code::Overflow && error.message.contains(complaint), "{error}");
        let wide = progs(&source, &Options { target: Target::Fte, ..Options::default() });
        assert!(wide.format == Format::V7Wide && wide.to_bytes("wide.dat").is_ok());
    }
    let huge = compile_text(
        "test.qc",
        "float a[4000000][4000000];",
        &Options { target: Target::Fte, ..Options::default() },
    );
    assert_eq!(codes(&huge), "E401@1");
}

#[test]
fn locals_are_overlaid_before_the_globals_outgrow_any_engine() {
    let source: String =
        (0..4000).map(|n| format!("void(vector a, vector b, vector c) f{n} = {{}};")).collect();
    assert!(build(source).progs.unwrap().globals.len() < 5000);
    assert_eq!(codes(&build("float a[40000];")), "W401");
}

#[test]
fn too_many_tokens_are_refused() {
    assert_eq!(codes(&build(";".repeat(16_100_000))), "E108@1");
}

#[test]
fn a_huge_file_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(1 << 36).unwrap();
    let errors = compile(file.path(), &Disk::default(), &Options::default()).diagnostics;
    assert_eq!(errors[0].message, "cannot read it: it is larger than the limit of 64 MiB");
}
