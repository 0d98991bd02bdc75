//! `multiprogs build`: its flags, its files, and addons that it makes at every level.

use std::fs;

use multiprogs_dat::{Format, Progs};

use crate::support::{Folder, repository};

const LEVELS: [&str; 4] = ["-O0", "-O1", "-O2", "-O3"];

fn read(folder: &Folder, name: &str) -> Progs {
    Progs::read(name, &fs::read(folder.path(name)).unwrap()).unwrap()
}

#[test]
fn each_report_prints_its_text_at_every_level() {
    let folder = Folder::new();
    let paths =
        fs::read_dir(repository("tests/reports")).unwrap().map(|entry| entry.unwrap().path());
    let sources: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|extension| extension == "qc")).collect();
    assert!(!sources.is_empty());
    for (source, level) in sources.iter().flat_map(|source| LEVELS.map(|level| (source, level))) {
        folder.run(&format!("build \"{}\" {level} -o report.dat", source.display())).ok();
        let functions = if source.ends_with("kept_string.qc") { "main later" } else { "main" };
        let outcome = folder.run(&format!("call report.dat {functions}"));
        let expected = fs::read_to_string(source.with_extension("txt")).unwrap();
        assert_eq!(
            (outcome.out, outcome.status),
            (expected, source.ends_with("null_call.qc").into()),
            "{source:?} {level}"
        );
    }
}

#[test]
fn a_project_may_name_others_but_must_give_some_code() {
    let folder = Folder::new();
    folder.write("progs.src", "#pragma sourcefile one.src\n#pragma sourcefile two.src");
    folder.write("one.src", "one.dat\n#pragma sourcefile progs.src\ncode.qc");
    folder.write("two.src", "two.dat\ncode.qc");
    folder.write("code.qc", "#ifndef OFF\nvoid main() {}\n#endif");
    for (command, complaint) in [("build -DOFF", "no function"), ("build -o all.dat", "several")] {
        let outcome = folder.run(command);
        assert!(outcome.status != 0 && outcome.err.contains(complaint), "{}", outcome.err);
    }
    assert!(!folder.path("two.dat").exists());
    folder.run("build").ok();
    assert_eq!(read(&folder, "one.dat").statements, read(&folder, "two.dat").statements);
    assert!(!folder.path("progs.dat").exists());
}

#[test]
fn an_addon_hijacks_binds_and_passes_ten_arguments_at_every_level() {
    let folder = Folder::new();
    let ten = "float(float a, float b, float c, float d, float e, float f, float g, float h, string i, vector j)";
    folder.write(
        "defs.qc",
        "void(string s, ...) dprint = #25; string(float f) ftos = #26;
        __variant(float progs, string name) externvalue = #203;
        void(float progs, __variant value, string name) externset = #204;",
    );
    folder.write(
        "mod.qc",
        format!(
            r#"#include "defs.qc"
        float score = 1;
        {ten} many = {{ dprint(i); return a + h + j_z; }};
        inline void() greet = {{ dprint("score ", ftos(score)); }};
        void() main = {{ greet(); }};"#
        ),
    );
    folder.write("addon.qc", format!(r#"#pragma PROGS_DAT hijack.dat
        #include "defs.qc"
        shared float score;
        shared {ten} many;
        var void() real_greet;
        void() new_greet = {{ score = many(1, 2, 3, 4, 5, 6, 7, 8, "<", '0 0 100'); real_greet(); dprint(">"); }};
        void() init = {{ real_greet = externvalue(0, "greet"); externset(0, new_greet, "greet"); }};"#));
    for level in LEVELS {
        folder.run(&format!("build mod.qc {level}")).ok();
        folder.run(&format!("build addon.qc {level}")).ok();
        assert_eq!(folder.run("call mod.dat --addon hijack.dat").ok(), "<score 109>");
    }
}

#[test]
fn it_takes_fteqccs_flags() {
    let folder = Folder::new();
    folder.write("Src/other.src", "../out/mod.dat\na.qc");
    folder
        .write("Src/a.qc", "#include \"far.qh\"\nint(int i) f = { f; return i * FACTOR + ONE; };");
    folder.write("inc/far.qh", "#ifndef ONE\n#error\n#endif");
    let flags = "-src src -srcfile other.src -Iinc -DFACTOR=2i -D ONE -Tfte -O3 -Ono-c -Wall -Wno-Q302 -std=qcc";
    assert!(folder.run(&format!("build {flags}")).err.contains("[W211]"));
    read(&folder, "out/mod.dat")
        .read_lines("mod.lno", &fs::read(folder.path("out/mod.lno")).unwrap())
        .unwrap();
    assert!(!folder.run(&format!("build {flags} -Wno-no-effect -o mine.dat")).err.contains("W211"));
    assert_eq!(read(&folder, "mine.dat").format, Format::V7);
    folder.run(&format!("build {flags} -Werror")).fails_with("1 error");
    assert_eq!(folder.run("build -Th2").status, 2);
}

#[test]
fn a_failed_build_leaves_the_last_one() {
    let folder = Folder::new();
    folder.write("PROGS.SRC", "progs.dat\na.qc");
    folder.write("a.qc", "void good() {}");
    folder.run("build").ok();
    let before = read(&folder, "progs.dat");
    folder.write("a.qc", "float bad = x;\nfloat worse = y;");
    let lines = folder.run("build . --short").fails_with("2 errors").err;
    assert!(
        lines.lines().nth(1).unwrap().ends_with("a.qc:2:15: error: nothing is called `y` [E301]"),
        "{lines}"
    );
    assert_eq!(read(&folder, "progs.dat"), before);
}

#[test]
fn it_never_writes_over_source() {
    let folder = Folder::new();
    folder.write("progs.src", "defs.qc\nmain.h");
    folder.write("defs.qc", "float kept;");
    folder.write("main.h", "void also() {}");
    folder.run("build").fails_with("will not write");
    folder.run("build -o ./main.h").fails_with("will not write");
    assert_eq!(fs::read(folder.path("defs.qc")).unwrap(), b"float kept;");
}

#[test]
fn a_missing_project_is_named() {
    Folder::new().run("build").fails_with("has no progs.src");
    Folder::new().run("build gone.qc").fails_with("gone.qc: error: cannot read it");
}

#[test]
fn export_writes_the_bundled_files_but_spares_others() {
    let folder = Folder::new();
    folder.run("export out").ok();
    assert!(
        read(&folder, "out/qwprogs.dat").family().is_some()
            && folder.path("out/include/multiprogs.qh").exists()
    );
    folder.write("out/progs.dat", "someone's mod");
    folder.run("export out").fails_with("progs.dat exists already");
}
