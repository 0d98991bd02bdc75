//! Finding a file's project, and keeping its diagnostics true.

use serde_json::json;

use crate::editor::Editor;

const NONE: [&str; 0] = [];

#[test]
fn unsaved_text_counts_for_the_whole_project_until_it_is_closed() {
    let mut editor = Editor::with_files(&[
        ("src/progs.src", "../progs.dat\r\nDEFS.QC\r\n..\\common\\Use.qc\r\n"),
        ("src/defs.qc", "float a;"),
        ("common/use.qc", "void f() { a = 1; }"),
    ]);
    editor.show("common/use.qc", "void f() { |a = 1; }");
    assert_eq!(editor.diagnostics("common/use.qc"), NONE);
    assert_eq!(editor.ask("definition")[0]["uri"], editor.uri("src/defs.qc"));
    editor.show("src/defs.qc", "float b;");
    editor.close("common/use.qc");
    assert_eq!(editor.diagnostics("common/use.qc"), ["E301 a"]);
    editor.close("src/defs.qc");
    assert_eq!(editor.diagnostics("common/use.qc"), NONE);
}

#[test]
fn a_file_belongs_to_the_list_that_reads_it_or_else_stands_alone() {
    let mut editor = Editor::with_files(&[
        ("progs.src", "progs.dat\ndefs.qc"),
        ("csprogs.src", "csprogs.dat\nview.qc\nhud.qc"),
        ("defs.qc", "float server;"),
        ("view.qc", "float client;"),
    ]);
    for name in ["hud.qc", "new.qc"] {
        editor.show(name, "float f() { return server + client; }");
    }
    assert_eq!(editor.diagnostics("hud.qc"), ["E301 server"]);
    assert_eq!(editor.diagnostics("new.qc"), ["E301 server", "E301 client"]);
    editor.show("progs.src", "progs.dat\nde|fs.qc\nnew.qc");
    assert_eq!(editor.diagnostics("new.qc"), ["E301 client"]);
    assert_eq!(editor.places("definition"), ["defs.qc:1:1"]);
}

#[test]
fn a_part_of_a_lone_addon_belongs_to_the_open_file_that_includes_it() {
    let mut editor = Editor::showing("float f() { return a; }");
    assert_eq!(editor.diagnostics("a.qc"), ["E301 a"]);
    editor.show("main.qc", "float a;\n#include \"a.qc\"");
    assert_eq!(editor.diagnostics("a.qc"), NONE);
}

#[test]
fn a_file_that_appears_on_disk_is_noticed() {
    let mut editor = Editor::showing("#include \"b.qh\"\n");
    assert_eq!(editor.diagnostics("a.qc"), ["E101 b.qh"]);
    editor.write("b.qh", "float b;");
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert_eq!(editor.diagnostics("a.qc"), NONE);
}

#[test]
fn flags_apply_and_wrong_ones_are_reported() {
    let mut editor = Editor::showing("float a = SIZE;");
    assert_eq!(editor.diagnostics("a.qc"), ["E301 SIZE"]);
    editor.configure(json!({ "flags": "-DSIZE", "mod": "" }));
    assert_eq!(editor.diagnostics("a.qc"), NONE);
    editor.configure(json!({ "flags": "--what" }));
    assert_eq!(editor.diagnostics("a.qc"), NONE);
    assert_eq!(editor.shown, ["multiprogs: the flags `--what`: no such flag"]);
}

#[test]
fn columns_are_utf16_units_however_a_file_was_saved() {
    let mut editor =
        Editor::showing("\u{FEFF}/* 🙂é */ float a = z;\r\n#include \"b.qh\"\r\nfloat c = |b;");
    editor.write("b.qh", b"\xEF\xBB\xBF\r/* \xE9t\xE9 */ float b = 1;\r");
    editor.notify("textDocument/didSave", json!({}));
    assert_eq!(editor.diagnostics("a.qc"), ["E301 z"]);
    assert_eq!(editor.places("definition"), ["b.qh:2:17"]);
}

#[test]
fn partial_changes_are_applied_in_order() {
    let mut editor = Editor::showing("/* 🙂 */ float a;\r\nfloat b = |a;");
    let change = |(line, character), (end_line, end), text| {
        let start = json!({ "line": line, "character": character });
        json!({ "range": { "start": start, "end": { "line": end_line, "character": end } }, "text": text })
    };
    let changes = [change((0, 15), (0, 15), "c, "), change((0, 19), (0, 99), " = 1;")];
    let document = json!({ "uri": editor.uri("a.qc"), "version": 9 });
    editor.notify(
        "textDocument/didChange",
        json!({ "textDocument": document, "contentChanges": changes }),
    );
    assert_eq!(editor.places("definition"), ["a.qc:1:19"]);
    assert_eq!(editor.diagnostics("a.qc"), NONE);
}

#[cfg(unix)]
#[test]
fn files_are_named_through_the_link_that_the_editor_used() {
    let mut editor =
        Editor::with_files(&[("real/progs.src", "p.dat\nb.qc\na.qc"), ("real/b.qc", "float b;")]);
    std::os::unix::fs::symlink(editor.path("real"), editor.path("link")).unwrap();
    editor.show("link/a.qc", "void f() { |b = 1; }");
    assert_eq!(editor.ask("definition")[0]["uri"], editor.uri("link/b.qc"));
}
