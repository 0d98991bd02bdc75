//! Definition, references, hover, signatures and symbols.

use serde_json::json;

use crate::editor::{Editor, list, text};

#[test]
fn a_definition_is_the_body_and_not_the_prototype() {
    let mut editor = Editor::showing("void() f;\nvoid() g = { f|(); };\nvoid() f = {};");
    assert_eq!(editor.places("definition"), ["a.qc:3:8"]);
    assert_eq!(editor.places("references"), ["a.qc:1:8", "a.qc:2:14", "a.qc:3:8"]);
    assert_eq!(list(&editor.ask("documentHighlight")).len(), 3);
}

#[test]
fn references_reach_macros_and_code_that_is_left_out() {
    let source = ".float h|p;\n#define HP(e) e.hp\n#define TWICE(hp) hp * 2\n#pragma hp\n\
        float f(entity e, float hp) {\n#if 0\ne.hp = hp;\n#endif\nreturn HP(e); } // hp";
    let places = Editor::showing(source).places("references");
    assert_eq!(places, ["a.qc:1:8", "a.qc:2:17", "a.qc:7:3", "a.qc:9:8"]);
}

#[test]
fn a_built_in_header_can_be_opened_and_used() {
    let mut editor =
        Editor::showing("#include \"lib/hooks.qh\"\nvoid f() { hookfun|ction(\"\", f); }");
    let found = editor.ask("definition")[0].clone();
    let header = editor.text(&text(&found["uri"]));
    assert!(header.starts_with("// Replaces a function."));
    let document =
        json!({ "uri": found["uri"], "languageId": "quakec", "version": 1, "text": header });
    editor.notify("textDocument/didOpen", json!({ "textDocument": document }));
    editor.cursor = json!({ "textDocument": document, "position": found["range"]["start"] });
    assert_eq!(editor.places("references"), ["a.qc:2:12", "hooks.qh:2:40"]);
}

#[test]
fn hover_has_the_declaration_and_its_comment() {
    let cases = [
        (
            "/*\n=====\nHurt\n\nTakes health.\n=====\n*/\nvoid(entity e,\nfloat n) Hu|rt = {};",
            "void(entity e, float n) Hurt",
            "Takes health.",
        ),
        (
            "float a; // Not this.\r\n// One.\r\n// Two.\r\n.float b|; // Three.\r\n",
            ".float b",
            "One.\nTwo.\nThree.",
        ),
        (
            "float a; /* Not this. */\nstring s| = \"http://x\"; // This.",
            "string s = \"http://x\"",
            "This.",
        ),
        ("// At the prototype.\nvoid() f;\nvoid() |f = {};", "void() f", "At the prototype."),
    ];
    for (source, declaration, comment) in cases {
        let shown = Editor::showing(source).ask("hover")["contents"]["value"].clone();
        assert_eq!(shown, format!("```quakec\n{declaration}\n```\n\n```text\n{comment}\n```"));
    }
    let shown =
        Editor::showing("// ``` ![x](y)\nfloat |a;").ask("hover")["contents"]["value"].clone();
    assert!(text(&shown).ends_with("````text\n``` ![x](y)\n````"));
    assert!(Editor::showing("float a; // |a").ask("hover").is_null());
}

#[test]
fn signature_help_follows_the_innermost_open_call() {
    let head = "float(float a, vector b) f = #1; void(string s, ...) say = #2; .void(float n) use;\n\
        #define M(x, y) x\nvoid g(entity e) { ";
    let cases = [
        ("f(|", "float a"),
        ("f(f(1, '0 0 0'), [1, 2|", "vector b"),
        ("say(\"a, b|", "string s"),
        ("say(\"\", 1, (2 + |", "..."),
        ("f(1, e.use(|", "float n"),
        ("M(1,\n|", "y"),
    ];
    for (call, parameter) in cases {
        let help = Editor::showing(&format!("{head}{call}")).ask("signatureHelp");
        let active = help["activeParameter"].as_u64().unwrap() as usize;
        assert_eq!(help["signatures"][0]["parameters"][active]["label"], parameter, "{call}");
    }
    assert!(Editor::showing(&format!("{head}f(1, '0 0 0')|")).ask("signatureHelp").is_null());
}

#[test]
fn symbols_are_listed_and_searched() {
    let mut editor =
        Editor::showing("void() T_Damage;\n.float dmg;\nvoid() T_Damage = {\nfloat damp;\n};");
    let symbols = editor.ask("documentSymbol");
    let line = |it: &serde_json::Value| {
        format!("{} {}", text(&it["name"]), it["location"]["range"]["end"]["line"])
    };
    assert_eq!(list(&symbols).iter().map(line).collect::<Vec<_>>(), ["dmg 1", "T_Damage 4"]);
    let found = editor.request("workspace/symbol", json!({ "query": "DMG" })).unwrap();
    assert_eq!(list(&found).iter().map(line).collect::<Vec<_>>(), ["dmg 1", "T_Damage 2"]);
}
