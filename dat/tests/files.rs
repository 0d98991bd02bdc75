//! Real compiler output survives a round trip, and damaged files are refused by name.

use std::path::Path;

use multiprogs_dat::{Format, Opcode, Part, Progs, Statement};

fn fixture(case: &str) -> Vec<u8> {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/conformance");
    std::fs::read(cases.join(case).join("main.dat")).unwrap()
}

fn sample() -> Progs {
    Progs::read("main.dat", &fixture("vm10_loops")).unwrap()
}

fn refusal(progs: &Progs) -> String {
    Progs::read("bad.dat", &progs.to_bytes("bad.dat").unwrap()).unwrap_err().to_string()
}

#[test]
fn each_format_survives_a_round_trip() {
    let cases = [
        ("vm10_loops", Format::V6),
        ("beyond/forward_import", Format::V7),
        ("vm27_wide_format", Format::V7Wide),
    ];
    for (case, format) in cases {
        let progs = Progs::read(case, &fixture(case)).unwrap();
        assert_eq!(progs.format, format);
        assert_eq!(Progs::read(case, &progs.to_bytes(case).unwrap()).unwrap(), progs);
    }
}

#[test]
fn line_numbers_fit_only_their_own_progs() {
    let mut numbered = sample();
    numbered.lines = (1..=numbered.statements.len() as u32).collect();
    let lno = numbered.lines_to_bytes();

    let mut progs = sample();
    progs.read_lines("main.lno", &lno).unwrap();
    assert_eq!(progs.line(4), Some(5));
    assert!(progs.read_lines("main.lno", &lno[..lno.len() - 4]).is_err());
    assert!(Progs::default().read_lines("main.lno", &lno).is_err());
}

#[test]
fn a_refusal_names_the_file_the_part_and_the_cause() {
    let mut progs = Progs::default();
    progs.statements.push(Statement::new(Opcode::ADD_F, 1, 900, 1));
    assert_eq!(
        refusal(&progs),
        "bad.dat: statements: statement 1 (ADD_F) uses global 900, but there are only 28"
    );
    progs.statements[1] = Statement::new(Opcode::GOTO, -2i32 as u32, 0, 0);
    assert!(refusal(&progs).ends_with("jumps by -2, out of the 2 statements"));
}

#[test]
fn unused_operands_and_unknown_opcodes_may_hold_anything() {
    let mut progs = Progs::default();
    progs.statements.push(Statement::new(Opcode::STORE_F, 1, 2, 60_000));
    progs.statements.push(Statement::new(Opcode::STOREP_F, 1, 2, 60_000));
    progs.statements.push(Statement::new(Opcode(999), 60_000, 60_000, 60_000));
    Progs::read("odd.dat", &progs.to_bytes("odd.dat").unwrap()).unwrap();
}

#[test]
fn a_jump_too_long_for_the_format_is_not_written() {
    let mut progs = Progs::default();
    progs.statements.push(Statement::new(Opcode::GOTO, 40_000, 0, 0));
    assert_eq!(progs.to_bytes("big.dat").unwrap_err().part, Part::Statements);
}

#[test]
fn every_truncation_is_refused() {
    let bytes = sample().to_bytes("main.dat").unwrap();
    assert!((0..bytes.len()).all(|end| Progs::read("cut.dat", &bytes[..end]).is_err()));
}

#[test]
fn damage_is_either_refused_or_harmless() {
    let mut random = fastrand::Rng::with_seed(1);
    let clean = fixture("beyond/forward_import");
    for round in 0..2000 {
        let mut bytes = clean.clone();
        let reach = if round % 2 == 0 { 92 } else { bytes.len() };
        bytes[random.usize(..reach)] = random.u8(..);
        match Progs::read("hit.dat", &bytes) {
            Ok(progs) => assert!(progs.to_bytes("hit.dat").is_ok()),
            Err(error) => assert!(error.to_string().starts_with("hit.dat: ")),
        }
    }
}

#[test]
fn the_null_function_has_no_code_whatever_the_file_says() {
    let mut progs = Progs::default();
    (progs.functions[0].first_statement, progs.functions[0].parameter_sizes) = (9, [200; 8]);
    assert_eq!(Progs::read("", &progs.to_bytes("").unwrap()).unwrap(), Progs::default());
}

#[test]
fn locals_that_fteqcc_counts_one_too_many_of_are_covered() {
    const GLOBAL_COUNT: usize = 13 * 4;
    let mut progs = Progs::default();
    progs.statements.push(Default::default());
    progs.globals.extend([0; 4]);
    let function = multiprogs_dat::Function {
        first_statement: 1,
        first_local: 28,
        local_words: 4,
        ..Default::default()
    };
    progs.functions.push(function);
    let mut file = progs.to_bytes("short.dat").unwrap();
    file[GLOBAL_COUNT] -= 1;
    assert_eq!(Progs::read("short.dat", &file).unwrap(), progs);
    file[GLOBAL_COUNT] -= 1;
    assert!(Progs::read("short.dat", &file).is_err());
}
