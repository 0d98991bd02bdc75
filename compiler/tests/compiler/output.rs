//! What a progs must hold for engines, addons and tools.

use multiprogs_compiler::{Options, Target};
use multiprogs_dat::{Def, Family, Format, Progs, Type};

use crate::support::{all_options, call, float_bits, load, progs};

fn def(progs: &Progs, name: &str) -> Def {
    *progs
        .global_defs
        .iter()
        .find(|def| progs.string(def.name) == name)
        .unwrap_or_else(|| panic!("no {name}"))
}

#[test]
fn named_globals_keep_their_own_words_at_every_level() {
    let source =
        "float K = 123, unused, seen, literal; const float C = 123; void() never_called = {};
        void() main = { seen = K + 1; literal = 123; };";
    for options in all_options() {
        let progs = progs(source, &options);
        let mut offsets = ["K", "C", "unused", "never_called", "IMMEDIATE"]
            .map(|name| def(&progs, name).offset)
            .to_vec();
        offsets.dedup();
        assert_eq!(offsets.len(), 5);
        let vm = load(&progs);
        vm.set(vm.global::<f32>("K").unwrap(), 5.0);
        call(&vm, "main").unwrap();
        assert_eq!(
            [float_bits(&vm, "seen"), float_bits(&vm, "literal")],
            [6.0, 123.0].map(f32::to_bits)
        );
    }
}

#[test]
fn every_string_has_a_def_to_relocate_it() {
    for options in all_options() {
        let progs = progs(
            r#"nosave string list[2000] = {"", "b"}; string() f = { return "c"; };"#,
            &options,
        );
        let strings = progs
            .global_defs
            .iter()
            .filter(|def| def.ty == Type::String)
            .map(|def| progs.globals[def.offset as usize]);
        let texts: Vec<_> =
            strings.filter(|&value| value != 0).map(|value| progs.string(value)).collect();
        assert_eq!(texts, ["", "b", "c"]);
    }
}

#[test]
fn defs_say_what_is_saved_and_shared() {
    let source = "float plain, K = 1; var float changing = 1; nosave float fleeting; shared float(float x) theirs; var void() hook;";
    let progs = progs(source, &Options::default());
    let flags = ["plain", "K", "changing", "fleeting", "theirs", "hook"]
        .map(|name| (def(&progs, name).saved, def(&progs, name).shared));
    assert_eq!(
        flags,
        [
            (true, false),
            (false, false),
            (true, false),
            (false, false),
            (false, true),
            (true, false)
        ]
    );
    assert_eq!((progs.format, progs.crc), (Format::V6, 0));
}

#[test]
fn an_extern_function_is_an_import_in_version_7() {
    let source = "extern void() used, unused; extern var void() variable; void() f = { used(); variable(); };";
    assert_eq!(
        progs(source, &Options { target: Target::Fte, ..Options::default() }).imports,
        ["used"]
    );
}

#[test]
fn system_defs_give_their_games_checksum_and_layout() {
    for family in Family::ALL {
        let spell =
            |ty: Type| if ty == Type::Function { "void()".to_owned() } else { ty.to_string() };
        let globals: String =
            family.globals().map(|def| format!("{} {};", spell(def.ty), def.name)).collect();
        let fields: String =
            family.fields().map(|def| format!(".{} {};", spell(def.ty), def.name)).collect();
        let progs = progs(
            &format!("{globals} void end_sys_globals; {fields} void end_sys_fields;"),
            &Options::default(),
        );
        assert_eq!(progs.crc, family.crc());
        assert!(family.globals().all(|system| def(&progs, system.name).offset == system.offset));
        assert!(
            family
                .fields()
                .all(|system| progs.globals[def(&progs, system.name).offset as usize]
                    == system.offset)
        );
    }
}

#[test]
fn each_statement_has_its_line() {
    let progs =
        progs("#define SET g = 2\nfloat g;\nvoid() f = {\ng = 1;\n\nSET;\n};", &Options::default());
    assert_eq!(progs.lines, [0, 4, 6, 7]);
}
