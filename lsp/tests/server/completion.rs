//! What is offered where, in a line that does not parse yet.

use crate::editor::Editor;

const HEAD: &str = "$frame run1 run2\nstruct pair { entity who; vector where; };\n\
    .entity enemy; .vector origin; .pair held; pair pairs[2]; entity() spawn = #14; float score;\n\
    void earlier(float scale) { float scent; }\nvoid f(entity e) { float scope;\n";

fn offered(line: &str) -> Vec<String> {
    Editor::showing(&format!("{HEAD}{line}\n}}\nfloat scorn;")).completions()
}

#[test]
fn names_are_those_in_scope_with_locals_first() {
    assert_eq!(offered("sco|"), ["scope", "score", "scorn"]);
    assert_eq!(offered("if (SCOR|e"), ["score", "scorn"]);
    assert_eq!(offered("retu|"), ["return"]);
}

#[test]
fn what_follows_a_dot_depends_on_what_precedes_it() {
    let fields = ["enemy", "origin", "held"];
    for line in
        ["e.|", "e.enemy.|", "spawn().|", "pairs[e.origin.x].who.|", "(e).|", "return e .\n|"]
    {
        assert_eq!(offered(line), fields, "{line}");
    }
    assert_eq!(offered("e.held.|"), ["who", "where"]);
    assert_eq!(offered("e.held.where.|"), ["x", "y", "z"]);
    assert_eq!(offered("e.origin_|"), ["origin_x", "origin_y", "origin_z"]);
}

#[test]
fn frames_follow_a_dollar_and_labels_a_goto() {
    assert_eq!(offered("scope = $|"), ["run1", "run2"]);
    assert_eq!(offered("again: goto |"), ["again"]);
}

#[test]
fn nothing_is_offered_in_comments_strings_and_numbers() {
    for line in ["// sc|", "/* e.| */", "f(\"sc|", "scope = 1.|", "score.|"] {
        assert_eq!(offered(line), [""; 0], "{line}");
    }
}

#[test]
fn a_name_from_the_last_edit_is_offered_at_once() {
    let mut editor = Editor::showing("void f() {\n\n}");
    editor.settle();
    editor.show("a.qc", "void f() { float zebra;\nzeb|\n}");
    assert_eq!(editor.completions(), ["zebra"]);
    editor.show("a.qc", "void f() { float zebra;\nzeb;\n   ze|\n}");
    assert_eq!(editor.completions(), ["zebra"]);
}

#[test]
fn a_library_offers_names_that_do_not_count_until_they_are_used() {
    let mut editor = Editor::with_files(&[("b.qh", "#pragma library\nvar float spare;")]);
    editor.show("a.qc", "#include \"b.qh\"\nvoid f(float spare) {}");
    assert_eq!(editor.diagnostics("a.qc"), [""; 0]);
    editor.show("a.qc", "#include \"b.qh\"\nvoid f() { spar| }");
    assert_eq!(editor.completions(), ["spare"]);
}

#[test]
fn a_long_list_is_cut_but_reaches_every_name() {
    let names: String = (0..3000).map(|number| format!("float v{number};")).collect();
    let mut editor = Editor::showing(&format!("{names}\nvoid f() {{ | }}"));
    assert_eq!(editor.ask("completion")["isIncomplete"], true);
    editor.show("a.qc", &format!("{names}\nvoid f() {{ v2999| }}"));
    assert_eq!(editor.completions(), ["v2999"]);
}
