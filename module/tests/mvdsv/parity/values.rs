//! The builtins whose answers depend only on their arguments and the server's settings.

use anyhow::Result;
use fastrand::Rng;
use multiprogs_harness::Room;

use super::{compare, expect, final_answers, folder};
use crate::support::rounds;

/// The interpreter allows one call into QuakeC only so many statements.
const CALLS_A_FRAME: usize = 20;
const CONFIG: &str = "localinfo version mine\nlocalinfo servername mine\nlocalinfo mapname mine\n\
    localinfo Mixed case\nserverinfo both public\nlocalinfo both private\nset blank \"\"\n\
    set fraction \" 1.5e2\"\nsv_mintic 0";

const NUMBERS: &str = "0 (zero*-1) 1 -1 0.5 -0.5 0.49999997 1.5 2.5 -2.5 0.05 0.25 99.95 90 180 360 \
    -360 65536 8388607.5 16777216 2147483648.0 -2147483648.0 1e20 1e-20 (1/zero) (-1/zero)";
const NUMERALS: &[&str] = &[
    "",
    " ",
    "5",
    "+5",
    " 5",
    "-0",
    "- 5",
    "--5",
    "1e2",
    "1.5E-2",
    ".5",
    "-.5",
    "5.",
    "1.2.3",
    "1,5",
    "12abc",
    "abc",
    "0x",
    "0x1f",
    "-0X1G",
    "'a",
    "-'a",
    "'",
    "\\t7",
    "\\n7",
    "\\xa07",
    "'\\xe1",
    "nan",
    "inf",
    "0.1",
    "16777217",
    "123456789.123456789",
    "0.000000000000000000000000000001",
];
const LINES: &[&str] = &[
    "",
    " ",
    "a",
    " a  b ",
    "a\\tb\\rc",
    "a\\nb",
    "\\na",
    "a \\\"b c\\\" d",
    "\\\"\\\" x",
    "\\\"open",
    "a\\\"b c\\\"",
    "\\\"a\\\"b",
    "\\\"a\\nb\\\" c",
    "a//b //c",
    "a //b\\nc d",
    "a;b {c} 'd e' f:g",
    "\\x10a\\x11 \\x01",
    "\\xe1\\xa0b",
];
const CVARS: &str = "sv_gravity SV_GRAVITY fraglimit teamplay hostname blank fraction missing \
    pr_checkextension PR_CheckExtension";
const KEYS: &str = "map maxclients missing both Both mixed version servername mapname modelname \
    date_str \\\\ip *version *z_ext";
/// All that mvdsv has, and some that nobody has.
const EXTENSIONS: &str = "DP_CON_SET DP_QC_CVAR_STRING DP_QC_MINMAXBOUND DP_QC_RANDOMVEC \
    DP_QC_SINCOSSQRTPOW DP_QC_TRACEBOX DP_REGISTERCVAR FTE_CALLTIMEOFDAY QSG_CVARSTRING \
    ZQ_CLIENTCOMMAND ZQ_ITEMS2 ZQ_MOVETYPE_NOCLIP ZQ_MOVETYPE_FLY ZQ_MOVETYPE_NONE ZQ_PAUSE \
    ZQ_QC_STRINGS ZQ_QC_TOKENIZE ZQ_VWEP zq_vwep ZQ_ MISSING";

const OTHERS: &str = r#"say(L, strcat("", ""));
say(L, strcat(""));
say(L, strcat("a", "", "b", "c", "d", "e", "f", "g"));
say(L, strzone(""));
say(L, strzone("abc", 64));
say(L, strzone("abcdef", 2));
strunzone(strzone("a")); say(L, strzone("b"));
say_number(L, strlen("") + strlen("\xe1b"));
say(L, precache_file("a")); say(L, precache_file2("b"));
say_number(L, min(3, 1, 2, 0, 5)); say_number(L, max(3, 1, 7, 0, 5));
say_number(L, min(zero / zero, 1)); say_number(L, min(1, zero / zero, 2));
say_number(L, max(zero / zero, 1)); say_number(L, bound(0, zero / zero, 1));
say_truth(L, random() <= 1 && random() >= 0 && vlen(randomvec()) < 1);
cvar_set("sv_friction", "2.5"); say(L, cvar_string("sv_friction"));
cvar_set("fraglimit", "7"); say(L, infokey(world, "fraglimit"));
cvar_set("fraglimit", "0"); say(L, cvar_string("fraglimit"));
cvar_set("missing", "1"); say_number(L, cvar("missing"));
say_truth(L, registercvar("fresh", "1")); say_truth(L, registercvar("fresh", "2"));
say_truth(L, registercvar("blank", "1")); cvar_set("fresh", "3"); say_number(L, cvar("fresh"));
say(L, infokey(nextent(world), "name")); say(L, infokey(spawn(), "name"));
say(L, world.netname); say(L, world.targetname); say_number(L, world.impulse + world.items);"#;

/// Each of these is fatal on the interpreter.
pub const FAULTS: &[&str] = &[
    r#"error("stop");"#,
    r#"self = spawn(); objerror("stop");"#,
    r#"setmodel(spawn(), "progs/missing.mdl");"#,
    r#"precache_sound("late.wav");"#,
    r#"sound(world, 16, "a.wav", 1, 1);"#,
    "WriteByte(MSG_INIT, 1);",
    "WriteByte(7, 1);",
    "setspawnparms(world);",
    "world.health = 1;",
];

pub fn odd_arguments_give_the_same_answers() -> Result<()> {
    let lines = run(&calls(0))?;
    expect(
        &lines,
        &[r#"stof('1e2')"#, r#"infokey(world, 'version')) [mine]"#, "strcat('', '')) null"],
    )
}

pub fn seeded_arguments_give_the_same_answers() -> Result<()> {
    (1..=rounds(2)).try_for_each(|seed| expect(&run(&calls(seed))?, &["vectoangles("]))
}

pub fn the_same_faults_end_the_server() -> Result<()> {
    FAULTS.iter().try_for_each(|fault| {
        let probe = format!(
            r#"void on_spawn() {{}}
            void on_frame(float n) {{ if (n == 4) {{ say("before", ""); {fault} say("after", ""); }} }}"#
        );
        let folder = folder(&probe, &Room::new())?;
        let lines = compare(|runner| {
            let server = folder.launch(runner, "room", "")?;
            server.wait_for_exit()?;
            super::answers(&server)
        })?;
        expect(&lines, &["before"])
    })
}

/// Runs lines of QuakeC, in each of which `L` is a label that quotes the line.
fn run(calls: &[String]) -> Result<Vec<String>> {
    let labelled = |call: &String| {
        let label = call.replace('"', "'").replace('\\', "/");
        call.replace("(L,", &format!("(\"{}\",", label.trim_end_matches(';')))
    };
    let mut probe = String::from("void on_spawn() {}\n");
    let mut frames = String::from("void on_frame(float n) {\n");
    let last = r#"say("done", "");"#.to_owned();
    for (number, calls) in calls.chunks(CALLS_A_FRAME).chain([&[last][..]]).enumerate() {
        let body: Vec<_> = calls.iter().map(labelled).collect();
        probe += &format!("void part{number}() {{ vector v;\n{}\n}}\n", body.join("\n"));
        frames += &format!("if (n == {}) part{number}();\n", number + 4);
    }
    let folder = folder(&(probe + &frames + "}"), &Room::new())?;
    compare(|runner| final_answers(&folder.serve(runner, "room", CONFIG)?))
}

/// Seed 0 stands for the odd arguments, which are chosen and not drawn.
pub fn calls(seed: u64) -> Vec<String> {
    let mut random = Rng::with_seed(seed);
    let mut calls = Vec::new();
    let numbers: Vec<String> = match seed {
        0 => NUMBERS.split_whitespace().map(str::to_owned).collect(),
        _ => (0..60)
            .map(|_| format!("{:?}", (random.f32() - 0.5) * 10f32.powi(random.i32(0..5))))
            .collect(),
    };
    for x in &numbers {
        let [y, z] = [(); 2].map(|()| random.choice(&numbers).unwrap_or(x));
        let of_one = ["rint", "floor", "ceil", "fabs", "sin", "cos", "sqrt"];
        calls.extend(of_one.map(|name| format!("say_number(L, {name}({x}));")));
        calls.extend(["min", "max", "pow"].map(|name| format!("say_number(L, {name}({x}, {y}));")));
        calls.push(format!("say_number(L, bound({x}, {y}, {z})); say(L, ftos({x}));"));
        let of_a_vector = [
            "say(L, vtos(v)); say_number(L, vlen(v)); say_vector(L, normalize(v));",
            "say_number(L, vectoyaw(v)); say_vector(L, vectoangles(v));",
            "makevectors(v); say_vector(L, aim(world, 1)); say_vector(L, v_right); say_vector(L, v_up);",
        ];
        calls.extend(of_a_vector.map(|rest| format!("v_x = {x}; v_y = {y}; v_z = {z}; {rest}")));
    }
    let mut texts = |chosen: &[&str], pieces: &[&str]| -> Vec<String> {
        let mut draw =
            || (0..random.usize(..12)).filter_map(|_| random.choice(pieces).copied()).collect();
        match seed {
            0 => chosen.iter().map(|&text| text.to_owned()).collect(),
            _ => (0..60).map(|_| draw()).collect(),
        }
    };
    for text in texts(NUMERALS, &["0", "1", "3", "7", "9", "9", ".", "-", " ", "e", "x"]) {
        calls.push(format!("say_number(L, stof(\"{text}\"));"));
    }
    for line in texts(LINES, &["a", "bc", " ", " ", "\\\"", "/", "//", ";", "\\t", "\\n", "'"]) {
        let words = (-1..5).map(|index| format!("say(\"word\", argv({index}));"));
        let words: String = words.collect();
        calls.push(format!("say_number(L, tokenize(\"{line}\") + argc()); {words}"));
    }
    // The interpreter reads stray memory for a negative start, or a length of -1.
    for (start, length) in
        [0, 1, 3, 6, 9].into_iter().flat_map(|s| [-3, 0, 1, 2, 9].map(|l| (s, l)))
    {
        calls.push(format!("say(L, substring(\"abcdef\", {start}, {length}));"));
    }
    let many = "a ".repeat(100);
    let long = format!("{} ", "b".repeat(300)).repeat(5);
    calls.extend([many, long].map(|line| format!("say_number(\"words\", tokenize(\"{line}\"));")));
    for name in CVARS.split_whitespace() {
        calls.push(format!("say_number(L, cvar(\"{name}\")); say(L, cvar_string(\"{name}\"));"));
        calls.push(format!("say(L, cvar_string2(\"{name}\"));"));
    }
    calls.extend(KEYS.split_whitespace().map(|key| format!("say(L, infokey(world, \"{key}\"));")));
    let extensions = EXTENSIONS.split_whitespace();
    calls.extend(extensions.map(|name| format!("say_number(L, checkextension(\"{name}\"));")));
    calls.extend(OTHERS.lines().map(str::to_owned));
    calls
}
