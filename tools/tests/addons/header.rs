//! `multiprogs header`.

use std::fs;

use multiprogs_dat::Progs;

use crate::support::Folder;

const MOD: &str = r#"
    float(float f) floor = #37;
    void(string text, ...) dprint = #25;
    string(float f) ftos = #26;
    float LIMIT = 3;
    float score, table[4];
    .float charge;
    .float movement;
    float max(float a, float b) { return 100; }
    float bonus(entity who, vector at) { return who.charge + at_z; }
    void count() { score += 1; table[score] = 8; }
    void main() { dprint(ftos(score)); }
"#;

fn folder_with_header(strip: impl Fn(&mut Progs)) -> Folder {
    let folder = Folder::new();
    folder.write("mod.qc", MOD);
    folder.run("build mod.qc").ok();
    let mut progs = Progs::read("mod.dat", &fs::read(folder.path("mod.dat")).unwrap()).unwrap();
    strip(&mut progs);
    folder.write("mod.dat", progs.to_bytes("mod.dat").unwrap());
    folder.write("mod.qh", folder.run("header mod.dat").ok());
    folder
}

fn build_against_header(folder: &Folder, source: &str) {
    folder.write("a.qc", format!("#include \"mod.qh\"\n{source}"));
    assert_eq!(folder.run("build a.qc -Werror").status, 0, "{:#?}", folder.run("build a.qc"));
}

#[test]
fn globals_are_live_and_calls_see_later_hooks() {
    let folder = folder_with_header(|_| {});
    build_against_header(
        &folder,
        r#"void use_mod() {
            count();
            self = spawn();
            self.charge = table[1];
            self.movement = 1;
            score += LIMIT + bonus(self, '0 0 20') + max(1, 2);
        }"#,
    );
    folder.build(
        "later",
        r#"float thousand(entity who, vector at) { return 1000; }
        void init() { hookfunction("bonus", thousand); }"#,
    );
    assert_eq!(folder.run("call mod.dat --addon a.dat use_mod main").ok(), "132");
    assert_eq!(
        folder.run("call mod.dat --addon a.dat --addon later.dat use_mod main").ok(),
        "1104"
    );
}

#[test]
fn a_name_that_an_addon_never_uses_binds_nothing_in_others() {
    let folder = folder_with_header(|_| {});
    build_against_header(&folder, "void init() {}");
    folder.build("other", "float score; void init() { score = 50; }");
    assert_eq!(folder.run("call mod.dat --addon a.dat --addon other.dat").ok(), "0");
}

#[test]
fn functions_whose_globals_lost_their_names_can_be_called() {
    let folder = folder_with_header(|progs| progs.global_defs.truncate(1));
    build_against_header(&folder, "void use_mod() { count(); count(); }");
    assert_eq!(folder.run("call mod.dat --addon a.dat use_mod main").ok(), "2");
}

#[test]
fn the_headers_of_both_games_compile_and_fit() {
    let folder = Folder::with_mod();
    for (progs, level) in [("progs.dat", ""), ("qwprogs.dat", "PRINT_HIGH,")] {
        folder.run(&format!("header {progs} -o mod.qh")).ok();
        let source = format!(r#"void f() {{ ClientKill(); bprint({level} "text"); }}"#);
        build_against_header(&folder, &source);
        folder.run(&format!("check {progs} --addon a.dat")).ok();
    }
}

#[test]
fn an_output_replaces_only_a_file_of_its_own_kind() {
    let folder = Folder::with_mod();
    for command in ["header progs.dat -o", "run progs.dat --seconds 1 --replay"] {
        folder.run(&format!("{command} progs.dat")).fails_with("progs.dat is another kind of file");
        let output = &command[..3];
        (0..2).for_each(|_| _ = folder.run(&format!("{command} {output}")).ok());
    }
    folder.run("bench progs.dat --svg progs.dat").fails_with("progs.dat is another kind of file");
    folder.run("inspect progs.dat").ok();
}

#[test]
fn parameters_after_the_eighth_are_kept() {
    let folder = Folder::new();
    let parameters = "float a, float b, float c, float d, float e, float f, float g, float h";
    let arguments = r#"1, 2, 3, 4, 5, 6, 7, 8, "z is ", '0 0 7'"#;
    let many = format!("float many({parameters}, string i, vector j) {{ dprint(i); return j_z; }}");
    folder.build("mod", &format!("{many} void own() {{ many({arguments}); }}"));
    // fteqcc passes them in globals that have no defs.
    let mut nameless = Progs::read("mod.dat", &fs::read(folder.path("mod.dat")).unwrap()).unwrap();
    nameless.global_defs.retain(|def| !def.shared);
    folder.write("nameless.dat", nameless.to_bytes("nameless.dat").unwrap());
    for main in ["mod.dat", "nameless.dat"] {
        folder.run(&format!("header {main} -o mod.qh")).ok();
        build_against_header(&folder, &format!("void f() {{ dprint(ftos(many({arguments}))); }}"));
        let calls = "f own ".repeat(8);
        assert_eq!(
            folder.run(&format!("call {main} {calls} --addon a.dat")).ok(),
            "z is 7z is ".repeat(8)
        );
    }
}
