//! What an addon gets from its mod.

use multiprogs_compiler::compile_source;
use serde_json::json;

use crate::editor::Editor;

const HEAD: &str = "#include \"lib/hooks.qh\"\n";

fn write_mod(editor: &Editor, name: &str, source: &str) {
    editor.write(name, compile_source(source).unwrap().to_bytes(name).unwrap());
}

#[test]
fn hookfunction_offers_the_functions_of_the_mod_nearby() {
    let mut editor = Editor::with_files(&[]);
    write_mod(
        &editor,
        "qwprogs.dat",
        "float Hurt(entity who, vector from) { return 1; } void Heal() {}",
    );
    editor.show("addon/a.qc", &format!("{HEAD}void init() {{ hookfunction(\"|"));
    assert_eq!(editor.completions(), ["Heal", "Hurt"]);
    editor.show("addon/a.qc", &format!("{HEAD}void init() {{ hookfunction(\"Hu|rt\", init); }}"));
    let declaration = "float(entity who, vector from) Hurt";
    assert_eq!(editor.ask("completion")["items"][0]["detail"], declaration);
    editor.show("addon/a.qc", &format!("{HEAD}void init() {{ hookfunction(\"Hurt\", |"));
    assert_eq!(editor.ask("signatureHelp")["signatures"][0]["documentation"], declaration);

    write_mod(&editor, "other.dat", "void Jump() {}");
    editor.configure(json!({ "mod": "other.dat" }));
    editor.show("addon/a.qc", &format!("{HEAD}void init() {{ hookfunction(\"|\""));
    editor.settle();
    assert_eq!(editor.completions(), ["Jump"]);
}

#[test]
fn each_complaint_is_shown_at_what_it_names() {
    let complaints = "hook hook has the parameters (), but Hurt takes (scalar)\n\
        import: there is no Absent in any progs\nfault in hook (a.qc:4)\nsomething else";
    let mut editor = Editor::with_files(&[("complaints", complaints)]);
    write_mod(&editor, "progs.dat", "void Hurt(float n) {}");
    let source = "shared var void() Absent;\nvoid hook() {\n  Absent();\n}\nvoid init() { hookfunction(\"Hurt\", hook); }";
    editor.show("a.qc", &format!("{HEAD}{source}"));
    assert_eq!(
        editor.diagnostics("a.qc"),
        ["check Hurt", "check Absent", "check Absent();", "check init"]
    );
    editor.show("a.qc", &format!("{HEAD}{source} void worldspawn() {{}}"));
    assert_eq!(editor.diagnostics("a.qc"), [""; 0]);
}

#[test]
fn a_mod_that_cannot_be_read_is_reported() {
    let mut editor = Editor::with_files(&[("progs.dat", "not a progs")]);
    editor.show("a.qc", "void init() {}");
    assert_eq!(editor.diagnostics("a.qc"), ["check init"]);
}
