//! `multiprogs merge` and `install --merge`. The real engines are tried in `tests/engines`.

mod conformance;
mod generated;
mod install;

use std::fs;

use multiprogs_dat::Progs;

use crate::support::Folder;

fn read(folder: &Folder, name: &str) -> Progs {
    Progs::read(name, &fs::read(folder.path(name)).unwrap()).unwrap()
}

/// Merges an addon with this source into our NetQuake mod.
fn merge(source: &str, flags: &str) -> (Folder, crate::support::Outcome) {
    let folder = Folder::with_mod();
    folder.build("addon", source);
    let outcome = folder.run(&format!("merge progs.dat --addon addon.dat -o out.dat {flags}"));
    assert_eq!(folder.path("out.dat").exists(), outcome.status == 0, "{outcome:#?}");
    (folder, outcome)
}

#[test]
fn our_addons_give_the_same_match_merged_as_linked() {
    let addons = ["instagib.dat", "warden.dat", "grapple.dat", "lives.dat"].join(" --addon ");
    for (main, engine) in [("progs.dat", "quakespasm"), ("qwprogs.dat", "mvdsv")] {
        let folder = Folder::with_mod();
        let merged =
            folder.run(&format!("merge {main} --addon {addons} -o out.dat --for {engine}"));
        assert_eq!(merged.err, "");
        assert_eq!(merged.ok().matches("no isolation or reload").count(), 1);
        let (out, own) = (read(&folder, "out.dat"), read(&folder, main));
        assert_eq!((out.format, out.crc), (own.format, own.crc));

        let log = |progs: &str| {
            let line = format!("run {progs} --bots 3 --seconds 20 --set wardens=2 -v");
            let log = folder.run(&line).ok();
            log.lines().filter(|line| line.starts_with(' ')).map(String::from).collect::<Vec<_>>()
        };
        let linked = log(&format!("{main} --addon {addons}"));
        assert!(linked.len() > 50);
        assert_eq!(log("out.dat"), linked, "{main}");
    }
}

#[test]
fn what_nothing_hooks_keeps_its_statements_and_unused_globals_go() {
    let source = "float unused[20000]; var void() mod_respawn; void mine() { mod_respawn(); }
        void init() { mod_respawn = hookfunction(\"respawn\", mine); }";
    let (folder, _) = merge(source, "");
    let (out, own) = (read(&folder, "out.dat"), read(&folder, "progs.dat"));
    assert_eq!(out.statements[..own.statements.len()], own.statements);
    assert_eq!(out.globals[..own.globals.len()], own.globals);
    assert!(out.globals.len() < own.globals.len() + 200);
}

#[test]
fn an_error_in_a_merged_addon_names_its_line() {
    let (folder, _) = merge("void crash() {\nvar void() f;\nf = __NULL__; f(); }", "");
    folder.run("call out.dat crash").fails_with("addon.qc:4");
}

#[test]
fn names_are_narrowed_through_helpers_variables_and_choices() {
    let source = r#"float left = 1, right = 2; string side;
        float peek(string name) { return externvalue(thisprogs, name); }
        string other_side() { return (side == "left") ? "right" : "left"; }
        void show() { side = other_side(); print("> ", ftos(peek(side)), "\n"); }"#;
    let (folder, _) = merge(source, "");
    assert_eq!(folder.run("call out.dat show show show").marked(), ["1", "2", "1"]);
}

#[test]
fn what_cannot_be_merged_is_refused_with_its_place_and_a_remedy() {
    let refusals = [
        (
            "void f() {\nexterncall(MOD, self.netname); }",
            "f (addon.qc:3): the name that externcall",
        ),
        (
            "void f(string s) { isfunction(s); }\nvar void(string) g; void h() { g = f; }",
            "give it a literal",
        ),
        (
            r#"string s; void f() { externset(-1, "x", "s"); } void g() { isfunction(s); }"#,
            "g (addon.qc:2): the name that isfunction is given is computed",
        ),
        ("void f() { hookbuiltin(random(), f); }", "number that hookbuiltin is given"),
        (r#"void f() { externvalue(0, "&time"); }"#, "declare the global `shared`"),
        ("#pragma TARGET FTE\nint n; void f() { n += 1i; }", "f (addon.qc:3): this addon cannot"),
    ];
    for (source, complaint) in refusals {
        merge(source, "").1.fails_with(complaint);
    }
    let folder = Folder::with_mod();
    for name in ["a", "b"] {
        folder.build(
            name,
            "float t[12000], u[12000], v[12000]; float f(float i) { return t[i] + u[i] + v[i]; }",
        );
    }
    folder.run("merge progs.dat --addon a.dat b.dat -o out.dat").fails_with("merge fewer addons");
    folder.run("merge progs.dat --addon a.dat -o out.dat --for quake").fails_with("32768 globals");
    folder.run("merge a.dat -o out.dat").fails_with("name the mod first");
    folder.run("merge . --addon a.dat -o qwprogs.dat").fails_with("one of the files to merge");
}

#[test]
fn engines_are_told_by_the_builtins_and_entry_points_that_addons_use() {
    let source = r#"void end() { bprint(ftos(sin(1))); show_blood('0 0 0'); print("x"); }
        void init() { hookfunction("EndFrame", end); }"#;
    merge(source, "").1.says(&["It runs on vkquake, darkplaces.", "It does not run on ironwail:"]);
    let refused = merge(source, "--for quakespasm").1.fails_with("it never calls EndFrame");
    assert!(refused.err.contains("sin (#60), called in addon.dat: end (addon.qc:2)"));
    assert_eq!(refused.err.matches("lacks").count(), 1);
    merge(source, "--for mvdsv").1.fails_with("only QuakeWorld");

    let careful = r#"float has; void init() { has = checkextension("DP_QC_SINCOSSQRTPOW"); }
        void f() { if (has) sin(1); }"#;
    assert!(merge(careful, "--for quakespasm").1.ok().contains("only if the addon asks"));
}

#[test]
fn a_hook_on_nothing_is_warned_of_unless_the_addon_asks_first() {
    let source = r#"void f() {} void init() { hookfunction("respwan", f);
        if (canhook("absent", f)) hookfunction("absent", f); }"#;
    let (_, outcome) = merge(source, "");
    assert!(outcome.err.contains("did you mean respawn") && !outcome.err.contains("absent"));
}

#[test]
fn a_hook_that_does_not_fit_is_warned_of_and_not_installed() {
    let source = r#"float zero(vector v) { return 0; }
        void show() {
            float(float, float) old = hookfunction("lesser", zero);
            print("> ", ftos((old ? 0 : 1) + (float)externcall(MOD, "lesser", 20, 30)), "\n");
        }"#;
    let (folder, outcome) = merge(source, "");
    assert!(outcome.err.contains("does not fit the parameters of lesser"), "{outcome:#?}");
    assert_eq!(folder.run("call out.dat show").marked(), ["21"]);
}
