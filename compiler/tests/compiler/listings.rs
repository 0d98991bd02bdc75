//! The statements for small functions, so that a change in code generation shows as a diff.

use multiprogs_compiler::{Optimisation, Options};
use multiprogs_dat::{Body, Opcode, PARAMETERS, Progs, RESERVED_GLOBALS, Role, Type};

use crate::support::progs;

const DECLARATIONS: &str =
    "entity self; .float health; .entity enemy; float g, table[2]; float(float x, float y) f = #1;";

fn operand(progs: &Progs, address: u32) -> String {
    let Some(def) = progs.global_defs[1..].iter().find(|def| def.words().contains(&address)) else {
        return match address {
            0 => "null".into(),
            1..PARAMETERS => "result".into(),
            PARAMETERS..RESERVED_GLOBALS => format!("arg{}", (address - PARAMETERS) / 3),
            _ if progs.functions.iter().any(|function| function.locals().contains(&address)) => {
                "saved".into()
            }
            _ => "temp".into(),
        };
    };
    let value = progs.globals[address as usize];
    match (progs.string(def.name).to_string(), def.ty) {
        (name, _) if name != "IMMEDIATE" => name,
        (_, Type::Function) => progs.string(progs.functions[value as usize].name).to_string(),
        _ => f32::from_bits(value).to_string(),
    }
}

/// Compares the code of `void(float a, float b) test`, less its final DONE.
#[track_caller]
fn check_at(optimisation: Optimisation, body: &str, expected: &[&str]) {
    let source = format!("{DECLARATIONS} void(float a, float b) test = {{ {body} }};");
    let progs = progs(&source, &Options { optimisation, ..Options::default() });
    let Body::Code(first) = progs.functions[2].body() else { panic!("it has code") };
    let code = progs.statements[first as usize..]
        .iter()
        .take_while(|statement| statement.op != Opcode::DONE);
    let lines = code.map(|statement| {
        let operands = statement.roles().filter_map(|(role, value)| match role {
            Role::Jump => Some(format!(" {:+}", value as i32)),
            _ if value == 0 => None,
            _ => Some(format!(" {}", operand(&progs, value))),
        });
        statement.op.to_string() + &operands.collect::<String>()
    });
    assert_eq!(lines.collect::<Vec<_>>(), expected);
}

#[track_caller]
fn check(body: &str, expected: &[&str]) {
    check_at(Optimisation::Speed, body, expected);
}

#[test]
fn results_go_straight_to_their_destination() {
    check_at(Optimisation::None, "g = a + b;", &["ADD_F a b temp", "STORE_F temp g"]);
    check("g = a + b;", &["ADD_F a b g"]);
    check("f(a * 2, self.health);", &["MUL_F a 2 arg0", "LOAD_F self health arg1", "CALL2 f"]);
    check("g = 2 * 3 + 1;", &["STORE_F 7 g"]);
}

#[test]
fn only_what_outlives_a_call_is_saved() {
    check(
        "g = a * 2 + f(1, 2) * 3;",
        &[
            "MUL_F a 2 saved",
            "STORE_F 1 arg0",
            "STORE_F 2 arg1",
            "CALL2 f",
            "MUL_F result 3 temp",
            "ADD_F saved temp g",
        ],
    );
}

#[test]
fn a_field_is_addressed_early_only_if_its_entity_could_change() {
    check(
        "self.health = a + 1;",
        &["ADD_F a 1 temp", "ADDRESS self health temp", "STOREP_F temp temp"],
    );
    check(
        "self.health = f(1, 2);",
        &[
            "ADDRESS self health saved",
            "STORE_F 1 arg0",
            "STORE_F 2 arg1",
            "CALL2 f",
            "STOREP_F result saved",
        ],
    );
}

#[test]
fn a_loop_tests_at_its_foot() {
    check(
        "while (a < b) { if (g) break; a++; }",
        &["LT a b temp", "IFNOT temp +5", "IF g +4", "ADD_F a 1 a", "LT a b temp", "IF temp -3"],
    );
}

#[test]
fn logic_becomes_jumps_unless_negative_zero_could_tell() {
    check(
        "if (a < b && !self.enemy) g = 1;",
        &["LT a b temp", "IFNOT temp +4", "LOAD_ENT self enemy temp", "IF temp +2", "STORE_F 1 g"],
    );
    check("if (a && b) g = 1;", &["AND a b temp", "IFNOT temp +2", "STORE_F 1 g"]);
    check("if (!a) g = 1;", &["NOT_F a temp", "IFNOT temp +2", "STORE_F 1 g"]);
}

#[test]
fn only_a_computed_index_needs_an_accessor() {
    check(
        "g = table[1] + table[a];",
        &["STORE_F a arg0", "CALL1 table*get", "ADD_F table[1] result g"],
    );
}

#[test]
fn only_a_local_that_may_be_unset_is_zeroed() {
    check("float x, y; y = 1; g = x + y;", &["STORE_F 0 x", "STORE_F 1 y", "ADD_F x y g"]);
}
