//! Project files, includes, and sources as people really save them.

use std::fs;
use std::path::Path;

use multiprogs_compiler::{Build, Disk, Memory, Options, compile};

use crate::support::{build, codes};

fn build_project(files: &[(&str, &str)], options: &Options) -> Build {
    let files: Vec<_> = files.iter().map(|&(name, text)| (name, text.as_bytes())).collect();
    compile(Path::new(files[0].0), &Memory(&files), options)
}

fn initial_float(build: &Build, name: &str) -> f32 {
    let progs = build.progs.as_ref().unwrap_or_else(|| panic!("{:#?}", build.diagnostics));
    let def = progs.global_defs.iter().rfind(|def| progs.string(def.name) == name).unwrap();
    f32::from_bits(progs.globals[def.offset as usize])
}

#[test]
fn a_list_names_the_output_and_may_hold_directives() {
    let list = "// a mod\n..\\out.dat\na.qc // first\n#ifndef FULL\ngone.qc\n#endif\n/* old.qc */ sub\\b.qc";
    let files = [
        ("src/progs.src", list),
        ("src/a.qc", "$frame x y\nstatic float own = 1;"),
        ("src/sub/b.qc", "$frame y\nstatic float own = 2; float sum = own + $y + FULL;"),
    ];
    let build =
        build_project(&files, &Options { defines: vec!["FULL=10".into()], ..Options::default() });
    assert_eq!(initial_float(&build, "sum"), 12.0);
    assert_eq!(build.output.unwrap(), Path::new("src/../out.dat"));
}

#[test]
fn after_directives_a_project_may_be_a_list_or_code() {
    for rest in ["out.dat\na.qc", "a.qc", "#include \"a.qc\"", "float x = N;"] {
        let files = [("progs.src", &*format!("#define N 3\n{rest}")), ("a.qc", "float x = N;")];
        assert_eq!(initial_float(&build_project(&files, &Options::default()), "x"), 3.0);
    }
}

#[test]
fn a_static_is_seen_by_the_file_that_includes_it_but_not_by_the_next() {
    let files = [
        ("progs.src", "out.dat a.qc b.qc"),
        ("a.qh", "static float own = 1;"),
        ("a.qc", "#include \"a.qh\"\nfloat seen = own;"),
        ("b.qc", "float unseen = own;"),
    ];
    assert_eq!(codes(&build_project(&files, &Options::default())), "E301@1");
}

#[test]
fn a_list_may_name_its_files_through_a_macro() {
    let files = [
        (
            "src/progs.src",
            "#define FILES a.qc\n#append FILES sub/b.qc a.qc\n#includelist\nFILES\n#endlist",
        ),
        ("src/a.qc", "#pragma once\nfloat a = 1;"),
        ("src/sub/b.qc", "float b = a + 1;\n#eof\nnoise"),
    ];
    let build = build_project(&files, &Options::default());
    assert_eq!((initial_float(&build, "b"), codes(&build)), (2.0, String::new()));
}

#[test]
fn an_output_on_a_windows_drive_goes_beside_the_project() {
    let build =
        build_project(&[("src/progs.src", "C:\\quake\\mod\\progs.dat")], &Options::default());
    assert_eq!(build.output.unwrap(), Path::new("src/progs.dat"));
}

#[test]
fn an_include_is_sought_beside_its_file_then_in_folders_then_in_the_headers() {
    let headers = Memory(&[
        ("near.qh", b"#error hidden"),
        ("h/far.qh", b"#include \"../last.qh\""),
        ("last.qh", b"float c = 4;"),
    ]);
    let files = [
        (
            "m/a.qc",
            "#include \"near.qh\"\n#include <lib.qh>\n#include \"h/far.qh\"\nfloat sum = a + b + c;",
        ),
        ("m/near.qh", "float a = 1;"),
        ("inc/lib.qh", "float b = 2;"),
    ];
    let options = Options { include_folders: vec!["inc".into()], headers, ..Options::default() };
    assert_eq!(initial_float(&build_project(&files, &options), "sum"), 7.0);
}

#[test]
fn for_preqcc_a_macro_and_a_variable_can_share_a_name() {
    let files = [
        ("preprogs.src", "#includelist\na.qc\nmacros.qc\nb.qc\n#endlist"),
        ("a.qc", "float runes = 1;"),
        ("macros.qc", "#pragma DONT_COMPILE_THIS_FILE\nnot code\n#define runes 20"),
        ("b.qc", "float sum = runes + #runes;"),
    ];
    assert_eq!(initial_float(&build_project(&files, &Options::default()), "sum"), 21.0);
}

#[test]
fn paths_on_disk_ignore_case_and_the_bytes_ignore_the_folder() {
    let bytes = [(); 2].map(|()| {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("Monsters")).unwrap();
        fs::write(folder.path().join("PROGS.SRC"), "out.dat monsters\\ogre.qc").unwrap();
        fs::write(folder.path().join("Monsters/OGRE.QC"), "string() f = { return __FILE__; };")
            .unwrap();
        let progs =
            compile(&folder.path().join("progs.src"), &Disk::default(), &Options::default())
                .into_progs()
                .unwrap();
        assert_eq!(progs.string(progs.functions[1].file), "Monsters/OGRE.QC");
        progs.to_bytes("out.dat").unwrap()
    });
    assert_eq!(bytes[0], bytes[1]);
}

#[test]
fn line_endings_and_stray_bytes_change_nothing() {
    let clean = "#define ONE \\\n 1\n$frame a b\n// note\nfloat() f = {\nreturn ONE + $b;\n};\n";
    let variants = [
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        [b"\xEF\xBB\xBF", clean.as_bytes(), b"\x1A\0"].concat(),
        clean.replace("return ", "return\u{7}\u{A0}").into_bytes(),
    ];
    for variant in variants {
        assert_eq!(build(variant).into_progs().unwrap(), build(clean).into_progs().unwrap());
    }
    assert_eq!(codes(&build(b"\xFF\xFEf\0l\0")), "E101");
}

#[test]
fn strings_keep_every_byte() {
    let progs = build(b"string s = \"\x80\xFF\x01\r\x1A\";\n").into_progs().unwrap();
    assert_eq!(progs.string(progs.globals[28]), &b"\x80\xFF\x01\r\x1A"[..]);
}

#[test]
fn text_from_a_web_page_builds_or_is_told_of_its_quotes() {
    assert_eq!(codes(&build("string\u{a0}s = \"\u{201c}a\u{201d}\"; // it\u{2019}s")), "");
    let pasted = build("string s = \u{201c}a\u{201d};");
    assert_eq!(pasted.diagnostics[0].message, "this is a curly quote");
}
