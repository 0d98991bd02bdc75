//! Seeded random sources: no level changes a result, and no text makes the compiler panic.

use fastrand::Rng;
use multiprogs_compiler::{Memory, Optimisation, Options, Target, compile_text};
use multiprogs_dat::Progs;

use crate::support::{LEVELS, call, float_bits, load, progs};

const NUMBERS: [&str; 6] = ["0", "(0 * -1)", "1", "2.5", "-3", "12"];
const OPERATORS: [&str; 15] =
    ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "<", "==", "!=", "&&", "||"];

fn pick(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.usize(..choices.len())]
}

/// An expression over `#0` to `#5`, which stand for the `NUMBERS`. `extras` may have effects.
fn expression(rng: &mut Rng, depth: u32, extras: &[&'static str]) -> String {
    let (form, operator) = (if depth == 0 { 0 } else { rng.u32(..8) }, pick(rng, &OPERATORS));
    let extra = (form >= 6 && !extras.is_empty()).then(|| pick(rng, extras));
    if form == 0 {
        return format!("#{}", rng.usize(..NUMBERS.len()));
    }
    let shape = match (form, extra) {
        (_, Some(extra)) => extra.to_owned(),
        (1, _) => "(!@)".to_owned(),
        (2, _) => "(@ ? @ : @)".to_owned(),
        _ => format!("(@ {operator} @)"),
    };
    shape
        .chars()
        .map(|c| if c == '@' { expression(rng, depth - 1, extras) } else { c.into() })
        .collect()
}

/// Runs `body` with its numbers as literals or as variables, and returns what it left.
fn outcome(body: &str, as_literals: bool, target: Target, optimisation: Optimisation) -> [u32; 2] {
    let mut body = body.to_owned();
    let mut source = String::from(
        "float result, g, table[4]; .float x; vector v; float(float a, float b) f = { g += a; return a - b; };",
    );
    for (index, number) in NUMBERS.iter().enumerate() {
        source += &format!("var float n{index} = {number};");
        body = body.replace(
            &format!("#{index}"),
            &if as_literals { number.to_string() } else { format!("n{index}") },
        );
    }
    source += &format!(
        "entity() spawn = #14; void() main = {{ entity e = spawn(); float l; {body} g += l + e.x + table[1] + v * v; }};"
    );
    let vm = load(&progs(&source, &Options { target, optimisation, ..Options::default() }));
    call(&vm, "main").unwrap();
    ["result", "g"]
        .map(|name| float_bits(&vm, name))
        .map(|bits| if f32::from_bits(bits).is_nan() { 1 } else { bits })
}

#[test]
fn folding_and_optimising_change_no_result() {
    let effects = [
        "f(@, @)",
        "(g = @)",
        "(l += @)",
        "(l++ + @)",
        "(e.x -= @)",
        "(table[@ & 3] += @)",
        "(v = [@, v_x, @] * v_y).z",
        "(g + @)",
        "(l * @)",
        "(@, e.x)",
    ];
    for seed in 0..240 {
        let rng = &mut Rng::with_seed(seed);
        let extras = if seed % 3 == 0 { &[][..] } else { &effects };
        let [a, b, c] = [(); 3].map(|()| expression(rng, 4, extras));
        let body = format!("if ({a}) result = {b}; else result = {c};");
        let target = [Target::Standard, Target::Fte][seed as usize % 2];
        let expected = outcome(&body, false, target, Optimisation::None);
        for level in &LEVELS[1..] {
            assert_eq!(
                outcome(&body, *level == Optimisation::Size, target, *level),
                expected,
                "seed {seed}: {body}"
            );
        }
    }
}

#[test]
fn damaged_source_gives_errors_or_a_sound_progs() {
    let headers = Memory(&[("expect.qh", include_bytes!("../language/expect.qh"))]);
    let sources = [
        include_str!("../language/aggregates.qc"),
        include_str!("../language/declarations.qc"),
        include_str!("../language/ints_and_pointers.qc"),
        include_str!("../language/macros.qc"),
        include_str!("../language/control.qc"),
    ];
    let cases = std::env::var("PROGRAMS").map_or(1500, |count| count.parse().unwrap());
    for seed in 0..cases {
        let rng = &mut Rng::with_seed(seed);
        let source = pick(rng, &sources);
        let mut pieces: Vec<_> = source
            .split_inclusive(|c: char| !c.is_alphanumeric() && c != '_')
            .flat_map(|piece| <[_; 2]>::from(piece.split_at(piece.len() - 1)))
            .collect();
        for _ in 0..rng.u32(1..3) {
            let [to, from] = [(); 2].map(|()| rng.usize(..pieces.len() / 2) * 2);
            let part = usize::from(rng.u32(..4) == 0);
            pieces[to + part] = pieces[from + part];
        }
        let target = [Target::Standard, Target::Fte][seed as usize % 2];
        let build = compile_text(
            "test.qc",
            pieces.concat(),
            &Options { target, headers, ..Options::default() },
        );
        match build.progs {
            Some(progs) => drop(
                Progs::read("test.dat", &progs.to_bytes("test.dat").unwrap())
                    .unwrap_or_else(|error| panic!("seed {seed}: {error}")),
            ),
            None => assert!(!build.diagnostics.is_empty(), "seed {seed}"),
        }
    }
}
