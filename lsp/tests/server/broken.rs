//! Nothing that an editor sends ends the server.

use serde_json::{Value, json};

use crate::editor::Editor;

const SOURCE: &str = r#"#include "lib/hooks.qh"
$frame run1 run2 // é🙂
#define HP(e) \
    e.health
struct pair { vector a; }; enum class side { RED, BLUE };
.float health; .pair held[2]; entity self; .float frame, nextthink; .void() think; float time;
/* Runs. */ void() run = [$run1, run] {
#ifdef HP
    again: if (HP(self) > 'a') { self.held[1].a_x = side::RED; goto again; }
#endif
};
void init() { hookfunction("run", run); }"#;

#[test]
fn text_that_is_cut_off_at_any_byte_gets_answers() {
    let mut editor = Editor::showing(SOURCE);
    assert_eq!(editor.diagnostics("a.qc"), [""; 0]);
    let methods = [
        "completion",
        "signatureHelp",
        "hover",
        "definition",
        "references",
        "prepareRename",
        "documentSymbol",
    ];
    for cut in 0..SOURCE.len() {
        let (before, after) = SOURCE.as_bytes().split_at(cut);
        let [before, after] = [before, after].map(String::from_utf8_lossy);
        for text in [format!("{before}|"), format!("|{after}"), format!("{before}|{after}")] {
            editor.show("a.qc", &text);
            methods.iter().for_each(|method| drop(editor.ask(method)));
        }
        let outcome = editor.rename("other");
        assert!(!outcome.is_err_and(|why| why.contains("failed")), "{before}");
    }
    assert_eq!(editor.shown, [""; 0]);
}

#[test]
fn names_are_found_in_and_after_broken_code() {
    for broken in
        ["void f() { if (1) {", "void f() { 1 +; }", "#include \"absent.qh\"", "float = ;"]
    {
        let mut editor = Editor::showing(&format!("{broken}\nvoid g(float n) {{ g(|n, }}"));
        assert_eq!(editor.places("definition"), ["a.qc:2:14"], "{broken}");
    }
}

#[test]
fn messages_that_are_not_unicode_still_count() {
    let mut editor = Editor::showing("");
    let head = format!(
        r#"{{"method":"textDocument/didChange","params":{{"textDocument":{{"uri":"{}","version":5}},"#,
        editor.uri("a.qc")
    );
    let text = b"/* \xE9 \\ud83d \\ud83d\\ude42 \\\\ud83d */ float a;";
    editor.send_bytes(
        &[head.as_bytes(), br#""contentChanges":[{"text":""#, text, br#""}]}}"#].concat(),
    );
    assert_eq!(editor.ask("documentSymbol")[0]["location"]["range"]["start"]["character"], 26);
}

#[test]
fn wrong_messages_get_errors_and_the_session_ends_properly() {
    let mut editor = Editor::showing("float |a;");
    editor.send_bytes(b"{ not json");
    assert!(editor.request("no/such", Value::Null).unwrap_err().contains("no method"));
    assert!(editor.request("textDocument/hover", json!({})).unwrap_err().contains("missing field"));
    assert_eq!(editor.places("definition"), ["a.qc:1:7"]);
    editor.cursor["position"]["line"] = 99.into();
    assert!(editor.ask("hover").is_null());
    editor.cursor["textDocument"]["uri"] = "untitled:1".into();
    assert!(editor.ask("hover").is_null());
    editor.request("shutdown", Value::Null).unwrap();
    assert!(editor.request("workspace/symbol", json!({ "query": "" })).is_err());
    editor.exit().unwrap();
    assert!(Editor::showing("").exit().is_err());
}
