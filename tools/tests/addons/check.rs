//! `multiprogs check`.

use serde_json::json;

use crate::support::Folder;

const FITTING: &str = r#".float rune_time;
    .entity air_finished;
    shared var void(entity, entity, entity, float) T_Damage;
    void() teleport_home = #9999;
    var void() mod_StartFrame;
    void frame() { T_Damage(self, self, self, 0); teleport_home(); mod_StartFrame(); }
    void init() { mod_StartFrame = hookfunction("StartFrame", frame); fopen("log", FILE_WRITE); }
    void initents() { externvalue(MOD, "ClientObituary"); }"#;

#[test]
fn an_addon_that_fits_is_described_and_writes_nothing() {
    let folder = Folder::new();
    let functions =
        "void T_Damage(entity a, entity b, entity c, float d) {} void ClientObituary() {}";
    folder.build("mod", &format!(".float air_finished; void StartFrame() {{}} {functions}"));
    folder.build("runes", FITTING);
    let outcome = folder.run("check mod.dat --addon runes.dat --json");
    let addon = &outcome.json()["addons"][0];
    assert_eq!(addon["hooks"], json!([{"target": "StartFrame", "function": "frame"}]));
    assert_eq!(addon["imports"], json!(["ClientObituary", "T_Damage"]));
    assert_eq!(addon["fields"][0], json!({"name": "rune_time", "type": "float"}));
    assert!(addon["clashes"][0].as_str().unwrap().contains("air_finished"));
    assert_eq!(addon["missing_builtins"], json!([{"number": 9999, "name": "teleport_home"}]));
    assert_eq!(outcome.status, 0);
    assert!(!folder.path("data").exists());
}

#[test]
fn each_way_of_not_fitting_fails() {
    let folder = Folder::with_mod();
    let cases = [
        (r#"void f() {} void init() { hookfunction("T_Damag", f); }"#, "did you mean T_Damage"),
        (r#"void f(vector v) {} void init() { hookfunction("T_Damage", f); }"#, "(vector)"),
        (r#"void f() {} void init() { hookbuiltin(9999, f); }"#, "no builtin #9999"),
        ("shared var void() Absent; void f() { Absent(); }", "there is no Absent"),
        ("void init() { spawn(); }", "use initents"),
    ];
    for (source, complaint) in cases {
        folder.build("a", source);
        let outcome = folder.run("check progs.dat --addon a.dat");
        assert!(outcome.status == 1 && outcome.out.contains(complaint), "{outcome:#?}");
    }
    let outcome = folder.run("check progs.dat --addon qwprogs.dat gone.dat --json");
    let error = |index: usize| outcome.json()["addons"][index]["errors"][0].to_string();
    assert!(error(0).contains("built for QuakeWorld") && error(1).contains("no such file"));
    assert_eq!((outcome.status, &outcome.json()["ok"]), (1, &json!(false)));
}
