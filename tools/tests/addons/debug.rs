//! The debugger, with its commands from a pipe. `tests/dap` has it under an editor.

use crate::support::{Folder, Outcome};

/// The commands have `; ` between them.
fn debug(folder: &Folder, arguments: &str, commands: &str) -> Outcome {
    folder.feed(&format!("debug {arguments}"), &commands.replace("; ", "\r\n"))
}

#[test]
fn it_steps_through_a_hook_into_the_mod_and_back() {
    let commands = "break main; run; n; n; n; s; n; n; s; bt; up; locals; down; finish; finish; c";
    debug(&Folder::with_fixtures(), "mod.dat --addon double.dat", commands).says(&[
        "Breakpoint 1, main (mod.dat, mod.qc:25)",
        "28      hurt(crate, 10);",
        "double_hurt (double.dat, double.qc:8)",
        "#0  hurt (mod.dat, mod.qc:19)",
        "#1  double_hurt (double.dat, double.qc:10) [hook on hurt]",
        "#2  main (mod.dat, mod.qc:28)",
        r#"target = #1 "crate\x1b\xe1""#,
        "amount = 10",
        "double_hurt (double.dat, double.qc:11)",
        "main (mod.dat, mod.qc:29)",
        "done",
        "The program has ended.",
    ]);
}

#[test]
fn breakpoints_are_checked_at_once_in_every_progs() {
    let commands = "b double.qc:7; b MOD.QC:19; b mod:hurt; b double:hurt; b hrt; d 2 3; run; c";
    debug(&Folder::with_fixtures(), "mod.dat --addon double.dat", commands).says(&[
        "Breakpoint 1 at double_hurt (double.dat, double.qc:8)",
        "Breakpoint 2 at hurt (mod.dat, mod.qc:19)",
        "Breakpoint 3 at hurt (mod.dat, mod.qc:19)",
        "Breakpoint 4 on double:hurt is pending: there is no function hurt",
        "Breakpoint 5 on hrt is pending: there is no function hrt; did you mean hurt?",
        "Breakpoint 1, double_hurt (double.dat, double.qc:8)",
        "The program has ended.",
    ]);
}

#[test]
fn each_frame_of_a_recursion_has_its_own_locals() {
    let commands = "b mod.qc:12; run; p n; up; p n; up; p n; frame 1; finish; p n; run; p n";
    debug(&Folder::with_fixtures(), "mod.dat main", commands).says(&[
        "n = 1",
        "n = 2",
        "n = 3",
        "factorial returned 2",
        "n = 3",
        "n = 1",
    ]);
}

#[test]
fn a_watchpoint_names_the_writer() {
    let commands = "watch doubled; watch .origin_y; b hurt; run; c; watch target.health; c; c; c";
    debug(&Folder::with_fixtures(), "mod.dat --addon double.dat", commands).says(&[
        "Watchpoint 1, doubled: 0 -> 20, written by double_hurt (double.dat, double.qc:9)",
        "Watchpoint 4, #1.health: 100 -> 80, written by hurt (mod.dat, mod.qc:19)",
        "Watchpoint 4, #1.health: 80 -> 81, written by double_hurt (double.dat, double.qc:11)",
        "Watchpoint 2, #1.origin_y: 0 -> 2, written by setorigin (builtin), \
         called by main (mod.dat, mod.qc:29)",
    ]);
}

#[test]
fn values_are_found_by_name() {
    let commands = "b dprint; run; bt; p table; p crate.origin; p #1.origin.z; p double:doubled; \
                    globals total; entity crate; p crate.absent";
    let outcome = debug(&Folder::with_fixtures(), "mod.dat --addon double.dat", commands);
    outcome.says(&[
        "#0  dprint (builtin)",
        "table[2] = 6",
        "crate.origin = '1 2 3'",
        "#1.origin.z = 3",
        "double:doubled = 20",
        "total = 20",
        "health = 81",
        "hits = 1",
    ]);
    assert_eq!(outcome.err, "error: crate has no .absent\n");
}

#[test]
fn an_error_stops_it_with_the_frame_intact() {
    let outcome = debug(&Folder::with_fixtures(), "call mod.dat crash", "run; locals; c");
    outcome.says(&[
        "Run-time error: call of a null function (nothing)",
        "crash (mod.dat, mod.qc:38)",
        "note = \"intact\"",
        "The program has failed: call of a null function (nothing)",
    ]);
    assert_eq!(outcome.status, 1);
}

#[test]
fn without_line_numbers_a_step_is_a_statement() {
    let folder = Folder::with_fixtures();
    std::fs::remove_file(folder.path("mod.lno")).unwrap();
    let out = debug(&folder, "mod.dat", "b mod.qc:19; b hurt; run; step").ok();
    assert!(out.contains("mod.dat has no line numbers"), "{out}");
    let opcodes: Vec<_> = out.lines().filter(|line| line.starts_with("  ")).collect();
    assert!(
        matches!(opcodes[..], [load, subtract] if load.contains("LOAD_F") && subtract.contains("SUB_F")),
        "{out}"
    );
}

#[test]
fn breakpoints_outlast_a_map_and_reach_an_addon_that_comes_late() {
    let folder = Folder::with_mod();
    folder.build("late", "void() init = { dprint(\"here\\n\"); };");
    let arguments = r#"progs.dat --seconds 1 --at "0.1:addon load late.dat" --at "0.2:map arena""#;
    debug(&folder, arguments, "b late:init; run; c; c").says(&[
        "Breakpoint 1 on late:init is pending: late is not loaded",
        "Breakpoint 1, init (late.dat, late.qc:2)",
        "Breakpoint 1, init (late.dat, late.qc:2)",
        "The program has ended.",
    ]);
}

#[test]
fn the_server_is_named_when_it_writes() {
    let out = debug(&Folder::with_mod(), "progs.dat", "b StartFrame; run; d; watch time; c").ok();
    assert!(out.contains("written by the server"), "{out}");
}

#[test]
fn a_program_that_cannot_start_gives_no_prompt() {
    let folder = Folder::with_fixtures();
    assert_eq!(debug(&folder, "absent.dat", "run").fails_with("absent.dat").out, "");
    assert_eq!(debug(&folder, "mod.dat main --bots 2", "run").status, 2);
}

#[test]
fn ids_debugging_builtins_show_an_addons_fields() {
    let folder = Folder::with_fixtures();
    let look = "void(entity e) show = #31; void() dump = #28; void() on = #29; void() off = #30;
        void() one = { show(nextent(world)); };
        void() all = { dump(); };
        void() traced = { on(); off(); };";
    folder.build("look", look);
    let call = |function| {
        folder.run(&format!("call mod.dat main {function} --addon double.dat --addon look.dat"))
    };
    call("one").says(&["EDICT 1:", "hits            1"]);
    call("all").says(&["EDICT 0:", "EDICT 1:", "hits            1"]);
    assert!(call("traced").ok().contains("traced (look.dat, look.qc:5): CALL0 off"));
}

#[test]
fn quitting_inside_an_addon_is_no_failure() {
    debug(&Folder::new(), "", "quit").ok();
}

#[test]
fn an_arrays_helper_does_not_pass_for_the_line_of_its_first_use() {
    let folder = Folder::new();
    folder.build(
        "p",
        "float table[4];
        void first(float i) { table[i] = 1; }
        void main() { table[time + 7] = 2; }",
    );
    let outcome = debug(&folder, "p.dat", "break p.qc:3; run; bt");
    assert!(!outcome.out.contains("Breakpoint 1,"), "{outcome:#?}");
    folder.run("call p.dat").fails_with("table*set (p.dat, p.qc:2)");
}
