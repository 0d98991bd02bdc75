//! A rename changes all that it should and nothing else, or is refused.

use crate::editor::Editor;

/// Each `@` stands for the name.
#[track_caller]
fn check(pattern: &str) {
    let renamed = Editor::showing(&pattern.replace('@', "old")).rename("fresh");
    assert_eq!(renamed.unwrap(), [pattern.replace('@', "fresh").replace('|', "")]);
}

#[test]
fn every_spelling_of_one_thing_is_renamed() {
    check(".vector |@; float f(entity e, float old) { return e.@_x + e.@.y + old; } // old");
    check("float old; void(float @) f = { @|++; }; void g() { old++; }");
    check("$frame @ older\nfloat a = $@|, old = $older;");
    check("#define @|(x) x\n#ifdef @\nfloat a = @(1);\n#endif\n#undef @");
    check("float @|;\n#define UNUSED @\n#if 0\nfloat b = @;\n#endif\nvoid f() { @ = ; }");
    check("#define BUMP @++\nvoid f() { float |@; BUMP; }\nvoid g() { float @; BUMP; @ = 1; }");
}

#[test]
fn a_rename_that_would_do_harm_is_refused() {
    let cases = [
        ("float a|, b;", "b", "clash"),
        ("float a|; float f(float b) { return a; }", "b", "clash"),
        ("vector v; float a|;", "v_x", "clash"),
        ("float a|;", "while", "cannot be a name"),
        ("float a|;", "two words", "cannot be a name"),
        ("float a|b;\n#define P(x) a##x\nfloat f() { return P(b); }", "c", "put together"),
        ("entity se|lf; void end_sys_globals; void end_sys_fields;", "me", "engines know"),
        (
            "#include \"lib/hooks.qh\"\nvoid f() { |hookfunction(\"\", f); }",
            "h",
            "belongs to the header",
        ),
        ("#ifdef FTE|QCC\n#endif", "b", "belongs to the compiler"),
        ("float a; |", "b", "nothing to rename"),
    ];
    for (source, name, reason) in cases {
        let refusal = Editor::showing(source).rename(name).unwrap_err();
        assert!(refusal.contains(reason), "{source}: {refusal}");
    }
}

#[test]
fn projects_that_share_a_file_are_renamed_together() {
    let mut editor = Editor::with_files(&[
        ("progs.src", "progs.dat\nold.qc\nserver.qc"),
        ("csprogs.src", "csprogs.dat\nold.qc\nclient.qc"),
        ("menu.src", "menu.dat\nmenu.qc"),
        ("old.qc", "float old;"),
        ("server.qc", ""),
        ("client.qc", "void c() { old = 2; }"),
        ("menu.qc", "float old;"),
    ]);
    editor.show("server.qc", "void s() { |old = 1; }");
    assert_eq!(
        editor.rename("n").unwrap(),
        ["void c() { n = 2; }", "float n;", "void s() { n = 1; }"]
    );
}

#[test]
fn a_closed_file_is_edited_only_where_its_columns_are_certain() {
    let mut editor = Editor::showing("#include \"b.qh\"\nvoid f() { |old = 1; }");
    editor.write("b.qh", b"/* \xE9\xE0 */ float old;");
    assert_eq!(editor.rename("n").unwrap()[1], "/* \u{FFFD}\u{FFFD} */ float n;");
    editor.write("b.qh", b"/* \xE5\xA0\xE1 */ float old;");
    assert!(editor.rename("n").unwrap_err().contains("not UTF-8"));
}
