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

const RICH: &str = r#"
    struct score { float kills, deaths; string name; vector at; };
    entity crowd[3];
    var .float chosen = health;
    float many(float a, float b, float c, float d, float e, float f, float g, float h, float ninth, vector tenth)
    { return ninth + tenth_z; }
    void show(score best, float i) { dprint(best.name); }
    void hit(float damage) { crowd[1].health -= damage; }
    void main() {
        score best;
        for (float i = 0; i < 3; i++) { crowd[i] = spawn(); crowd[i].health = 100 * i; }
        hit(10); hit(60); hit(20);
        best.kills = 5; best.deaths = 2; best.name = "ann"; best.at = '1 2 3';
        show(best, 2);
        dprint("\n", ftos(many(1, 2, 3, 4, 5, 6, 7, 8, 9, '0 0 10')), " ", ftos(crowd[1].health), "\n");
    }"#;

fn debug_rich(commands: &str) -> Outcome {
    let folder = Folder::new();
    folder.write("my rich.qc", format!("#include \"multiprogs.qh\"\n{RICH}"));
    debug(&folder, "\"my rich.qc\"", commands)
}

#[test]
fn expressions_mean_what_they_mean_in_quakec() {
    let answers = [
        ("crowd[i].health + 1", "201"),
        ("crowd[i - 1].(chosen)", "10"),
        ("7 - 7 & 3", "4"),
        ("-7 % 4 + (1 << 3) + ~0", "4"),
        ("7i / 2i", "3i"),
        ("best.at * best.at + best.at[1]", "16"),
        ("-best.at * 2", "'-2 -4 -6'"),
        (r##"best.name == "ann" ? "#1 a:b":best.name"##, r##""#1 a:b""##),
        (r#"i > 2 ? ("my rich":time):i"#, "2"),
        ("crowd[0] == #1 && !world && crowd[0] != __NULL__", "1"),
        (r#""my rich":crowd[2].health"#, "200"),
    ];
    let commands = answers.map(|(expression, _)| format!("p {expression}")).join("; ");
    let lines = answers.map(|(expression, value)| format!("{expression} = {value}"));
    debug_rich(&format!("b show; run; {commands}")).says(&lines.each_ref().map(String::as_str));
}

#[test]
fn a_bad_expression_is_explained() {
    let deep = format!("p {}1", "(".repeat(990));
    let complaints = [
        ("p 1 +", "expected a value"),
        ("p 1 2", "expected an operator"),
        (&deep, "expected `)`"),
        ("p crowd[3]", "crowd has no [3]"),
        ("p best + 1", "best is an array or struct"),
        ("p best.name * 2", "cannot combine string and float"),
        ("p hit(1)", "no function can be called"),
        ("p i = 1", "use set"),
        ("set i = best.name", "i has the type float, and the value has the type string"),
        ("set 1 = 2", "is no variable"),
        ("b hit if damage >", "expected a value"),
    ];
    let outcome = debug_rich(&format!("b show; run; {}", complaints.map(|it| it.0).join("; ")));
    assert_eq!(outcome.err.lines().count(), complaints.len(), "{outcome:#?}");
    for (line, (_, complaint)) in outcome.err.lines().zip(complaints) {
        assert!(line.contains(complaint), "{line}");
    }
}

#[test]
fn a_condition_picks_the_call_and_set_changes_its_course() {
    let commands = "b hit if damage > 50; b hit if(0); run; p damage; \
                    set damage /= 2; set crowd[1].health = 1000; c";
    debug_rich(commands).says(&[
        "Breakpoint 1 at hit (my rich.dat, my rich.qc:9) if damage > 50",
        "damage = 60",
        "damage = 30",
        "crowd[1].health = 1000",
        "19 950",
        "The program has ended.",
    ]);
    let outcome = debug_rich("b hit if absent; run");
    assert!(outcome.out.contains("Breakpoint 1, hit"), "{outcome:#?}");
    assert!(outcome.err.contains("condition of breakpoint 1: there is no absent"), "{outcome:#?}");
}

#[test]
fn whole_structs_and_parameters_after_the_eighth_are_shown() {
    let commands = "b show; b many if ninth == 9; run; locals; c; locals; set tenth_z = 20; c";
    debug_rich(commands).says(&[
        r#"best = {.kills = 5, .deaths = 2, .name = "ann", .at = '1 2 3'}"#,
        "i = 2",
        "h = 8",
        "ninth = 9",
        "tenth = '0 0 10'",
        "29 10",
    ]);
}

#[test]
fn a_local_that_recursion_has_put_aside_is_not_set() {
    let outcome =
        debug(&Folder::with_fixtures(), "mod.dat main", "b mod.qc:12; run; up; set n = 9");
    assert!(outcome.err.contains("an inner call has put aside"), "{outcome:#?}");
}
