//! `multiprogs test`, on cases that play a match.

use crate::support::{Folder, repository};

const ADA: &str = "people = ['Ada']\n[[step]]\ndo = 'place Ada 0 -300 25'\nseconds = 0.5\n";

fn case(toml: &str) -> Folder {
    let folder = Folder::new();
    folder.write("one/case.toml", toml);
    folder
}

#[track_caller]
fn assert_fails(toml: &str, explanation: &str) {
    let outcome = case(toml).run("test .");
    assert!(outcome.status == 1 && outcome.out.contains(explanation), "{toml}\n{}", outcome.out);
}

#[test]
fn our_own_addons_pass_their_cases() {
    for engine in ["reference", "fast"] {
        let line = format!("test \"{}\" --engine {engine}", repository("progs").display());
        assert!(Folder::new().run(&line).ok().ends_with(" passed, 0 failed\n"));
    }
}

#[test]
fn the_manuals_case_passes_and_fails_as_shown() {
    let page = std::fs::read_to_string(repository("docs/testing.md")).unwrap();
    let block = |kind: &str| page.split("```").find_map(|it| it.strip_prefix(kind)).unwrap();
    let folder = Folder::new();
    folder.write("wall/case.toml", block("toml\n"));
    folder.run("test .").ok();
    folder.write("wall/case.toml", block("toml\n").replace("impulse 98", "impulse 0"));
    let shown = folder.run("test .").out.replace(std::path::MAIN_SEPARATOR, "/");
    assert!(shown.starts_with(block("text\n")), "{shown}");
}

#[test]
fn each_kind_of_expectation_can_hold_and_can_miss() {
    // What holds, what does not, and what is then got.
    let kinds = [
        ("expect.Ada.health", "100", "99", "100"),
        ("expect.Ada.health", "{ min = 100 }", "{ min = 101 }", "100"),
        ("expect.Ada.health", "{ max = 100 }", "{ min = 1, max = 99 }", "100"),
        ("expect.Ada.health", "{ not = 5 }", "{ not = 'five' }", "100"),
        ("expect.Ada.health", "{ near = 98, by = 2 }", "{ near = 98, by = 1 }", "100"),
        ("expect.Ada.health", "{ has = 36 }", "{ has = 37 }", "100"),
        ("expect.Ada.health", "{ lacks = 3 }", "{ lacks = 5 }", "100"),
        ("expect.Ada.deaths", "false", "1", "0"),
        ("expect.1.origin", "[0, -300, 24]", "[0, -300, 25]", "[0, -300, 24.03125]"),
        ("expect.player.view_ofs", "{ min = [0, 0, 22] }", "{ max = [0, 0, 0] }", "[0, 0, 22]"),
        ("expect.Ada.netname", "'Ada'", "'ada'", "\"Ada\""),
        ("expect.Ada.th_die", "'PlayerDie'", "false", "\"PlayerDie\""),
        ("expect.Ada.enemy", "'world'", "'Ada'", "entity 0 worldspawn"),
        ("globals.mapname", "'arena'", "'dm4'", "\"arena\""),
        ("count.player", "1", "7", "1"),
        ("printed", "['Ada', 'joins']", "'leaves'", "\"Ada joins the match\""),
        ("not_printed", "'leaves'", "'joins'", "\"Ada joins the match\""),
        ("told.Ada", "[]", "'joins'", "nothing"),
    ];
    let (good, bad) = (Folder::new(), Folder::new());
    for (number, (key, holds, misses, _)) in kinds.iter().enumerate() {
        good.write(&format!("{number:02}/case.toml"), format!("{ADA}{key} = {holds}"));
        bad.write(&format!("{number:02}/case.toml"), format!("{ADA}{key} = {misses}"));
    }
    assert_eq!(good.run("test .").ok(), format!("{} passed, 0 failed\n", kinds.len()));
    let shown = bad.run("test .").out;
    let failures: Vec<_> = shown.split("FAIL ").skip(1).collect();
    assert_eq!(failures.len(), kinds.len(), "{shown}");
    for (failure, (.., got)) in failures.iter().zip(kinds) {
        assert!(
            failure.contains("line 5: ") && failure.contains(&format!("got:      {got}")),
            "{failure}"
        );
    }
}

#[test]
fn a_slip_in_a_case_never_passes() {
    let slips = [
        ("expect.Eve.health = false", "nothing is called Eve"),
        ("not_told.Eve = 'x'", "nothing is called Eve"),
        ("expect.Ada.helth = 0", "did you mean health?"),
        ("globals.nothing = 0", "there is no global nothing"),
        ("written.'data/log' = ''", "it has not been written"),
        ("expect.Ada.health = { min = 1, mxa = 2 }", "a table of `near` and `by`"),
        ("expects.Ada.health = 1", "unknown field `expects`"),
        ("within = 1", "`seconds` or `within`, not both"),
        ("[[step]]\nseconds = inf", "a step lasts from 0 to 86400 seconds"),
        ("[[step]]\ndo = 'as Ada +forwards'", "step 2 (line 5), 0.52 s into the match: warning"),
        ("[[step]]\ndo = 'quit'\nseconds = 9\n[[step]]", "the server has quit"),
    ];
    slips.iter().for_each(|(line, why)| assert_fails(&format!("{ADA}{line}"), why));
    assert_fails("map = 'arena'", "at least one [[step]]");
    assert_fails(&format!("addons = ['gone.dat']\n{ADA}"), "gone.dat: no such addon");
    assert_fails(&format!("families = []\n{ADA}"), "`families` is empty");
}

#[test]
fn an_addons_fault_fails_a_case_unless_it_is_allowed() {
    let steps = format!("{ADA}[[step]]\ndo = 'addon load sub\\BAD.qc'\nprinted = 'no cheese'");
    let folder = case(&steps);
    folder.write(
        "one/sub/bad.qc",
        "#include \"multiprogs.qh\"\nvoid init() { error(\"no cheese\"); }",
    );
    let outcome = folder.run("test .");
    assert!(outcome.status == 1 && outcome.out.contains("`allow`"), "{outcome:#?}");
    folder.write(
        "one/case.toml",
        format!("\u{feff}allow = ['cheese']\n{steps}").replace('\n', "\r\n"),
    );
    folder.run("test one").ok();
}

#[test]
fn a_failure_is_replayed_and_the_cases_folder_is_left_alone() {
    let steps = "[[step]]\ndo = 'as José kill'\nwritten.'data/frags.jsonl' = 'victim'\n";
    let setting = "game = '.'\nfamilies = ['quakeworld']\naddons = ['fraglog']\npeople = ['José']";
    let folder = case(&format!("{setting}\n{steps}"));
    folder.write("two/case.toml", format!("{setting}\n{steps}printed = 'José won'"));
    let shown = folder.run("test . --replay pages").out;
    assert!(
        shown.contains("in QuakeWorld: step 1") && shown.contains("\"José gave up\""),
        "{shown}"
    );
    let page = std::fs::read_to_string(folder.path("pages/two.html")).unwrap();
    assert!(page.contains("José won") && page.contains("qwprogs.dat"));
    assert!(!folder.path("pages/one.html").exists() && !folder.path("one/data").exists());
}
