//! Writes random QuakeC that ends, but may fault, recurse and hook at any moment.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
enum Ty {
    Float,
    Vector,
    Entity,
    Text,
}

impl Ty {
    const WEIGHTED: [Ty; 7] =
        [Ty::Float, Ty::Float, Ty::Float, Ty::Vector, Ty::Entity, Ty::Entity, Ty::Text];

    /// The type's name, and the letter that its variables and fields start with.
    fn names(self) -> (&'static str, char) {
        match self {
            Ty::Float => ("float", 'f'),
            Ty::Vector => ("vector", 'v'),
            Ty::Entity => ("entity", 'e'),
            Ty::Text => ("string", 's'),
        }
    }
}

#[derive(Clone, PartialEq)]
struct Signature {
    result: Ty,
    parameters: Vec<Ty>,
}

impl Signature {
    fn locals(&self) -> Vec<(Ty, String)> {
        self.parameters.iter().enumerate().map(|(n, &ty)| (ty, format!("p{n}"))).collect()
    }

    fn declare(&self, name: &str) -> String {
        let parameter = |(index, ty): (usize, &Ty)| format!("{} p{index}", ty.names().0);
        let parameters: Vec<_> = self.parameters.iter().enumerate().map(parameter).collect();
        format!("{}({}) {name}", self.result.names().0, parameters.join(", "))
    }
}

const PRELUDE: &str = r#"
float() random = #7; vector(vector v) normalize = #9; float(vector v) vlen = #12;
string(float f) ftos = #26; float(float f) floor = #37; float(float f) fabs = #43;
entity(entity e) nextent = #47; void(float f) note = #300; void(void() f) reenter = #301;
void(float progs, __variant value, string name) externset = #204;
__variant(string name, __variant hook) hookfunction = #0; void(float which) change = #302;
entity self; float time, patience; .float frame, nextthink; .void() think;
float f_g0, f_g1; vector v_g0, v_g1; entity e_g0, e_g1, wild; string s_g0, s_g1;
.float f_m0, f_m1; .vector v_m0, v_m1; .entity e_m0, e_m1; .string s_m0, s_m1;
float TUNABLE = 1000.5; float table[4];
void() pose;
"#;

pub const FUNCTIONS: usize = 9;

/// What a file is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Alone,
    /// A mod whose addons come and go.
    Main,
    /// An addon for the mod of the same seed. Each number gives another.
    Addon(u64),
}

pub struct Source {
    role: Role,
    random: Rng,
    /// Whether FTE's pointers may be used.
    pointers: bool,
    /// Whether locals may be read before they are set, which is defined only if none overlap.
    sloppy: bool,
    /// Whether it is mostly short tests and stores of floats, with few calls between them.
    dense: bool,
    signatures: Vec<Signature>,
    current: usize,
    /// Whether the current function calls only those before it, and so may be inlined.
    simple: bool,
    locals: Vec<(Ty, String)>,
    loops: usize,
}

impl Source {
    pub fn program(seed: u64, pointers: bool, sloppy: bool, role: Role) -> String {
        let mut random = Rng::with_seed(seed);
        let ty = |random: &mut Rng| Ty::WEIGHTED[random.usize(..Ty::WEIGHTED.len())];
        let kinds: Vec<_> = (0..4)
            .map(|_| Signature {
                result: ty(&mut random),
                parameters: (0..random.usize(..4)).map(|_| ty(&mut random)).collect(),
            })
            .collect();
        let signatures = (0..FUNCTIONS).map(|_| kinds[random.usize(..4)].clone()).collect();
        if let Role::Addon(number) = role {
            random = Rng::with_seed(random.u64(..) ^ number);
        }
        let (dense, locals) = (random.u8(..3) == 0, Vec::new());
        Source {
            role,
            random,
            pointers,
            sloppy,
            dense,
            signatures,
            current: 0,
            simple: false,
            locals,
            loops: 0,
        }
        .text()
    }

    fn text(mut self) -> String {
        let mut text = PRELUDE.to_owned();
        if let Role::Addon(_) = self.role {
            for first in ["float f_g0", "vector v_g0", "entity e_g0", "string s_g0"] {
                text = text.replace(first, &format!("shared {first}"));
            }
            text = text.replace("float time, patience", "float time; shared float patience");
        }
        for (index, signature) in self.signatures.iter().enumerate() {
            let (function, pointer) = (format!("fn{index}"), format!("via{index}"));
            text += &format!(
                "{}; var {} = {function};\n",
                signature.declare(&function),
                signature.declare(&pointer)
            );
        }
        for index in 0..FUNCTIONS {
            text += &self.function(index);
        }
        if let Role::Addon(_) = self.role {
            text += &self.hooks();
        }
        self.locals.clear();
        let calls: String = (0..FUNCTIONS).map(|index| self.call(index, 1) + ";\n").collect();
        text + &format!(
            "void() pose = [3, pose] {{ {} }};\nvoid() main = {{ {calls} }};\n",
            self.assignment()
        )
    }

    /// Hooks on some of the mod's functions, and the `init` that sets them.
    fn hooks(&mut self) -> String {
        let (mut text, mut init) = (String::new(), String::new());
        for index in (0..FUNCTIONS).filter(|_| self.random.bool()).collect::<Vec<_>>() {
            let signature = self.signatures[index].clone();
            (self.current, self.simple, self.locals) = (index, false, signature.locals());
            let arguments: Vec<_> = self.locals.iter().map(|local| local.1.clone()).collect();
            let (old, arguments) = (format!("old{index}"), arguments.join(", "));
            let (declared, hook) =
                (signature.declare(&old), signature.declare(&format!("hook{index}")));
            let (result, before, after) =
                (signature.result.names().0, self.block(1), self.block(0));
            text += &format!(
                "var {declared};\n{hook} = {{
                    if (--patience < 0) return {old}({arguments});
                    {before} local {result} result = {old}({arguments}); {after} return result;
                }};\n"
            );
            init += &format!("{old} = hookfunction(\"fn{index}\", hook{index}); ");
        }
        text + &format!("void() init = {{ {init} }};\n")
    }

    fn function(&mut self, index: usize) -> String {
        let signature = self.signatures[index].clone();
        (self.current, self.simple) = (index, index < FUNCTIONS / 2);
        self.locals = signature.locals();
        let mut body = String::new();
        for local in 0..self.random.usize(..4) {
            let ty = self.ty();
            let name = format!("l{local}");
            body += &format!("local {} {name};\n", ty.names().0);
            if !self.sloppy || self.random.u8(..4) > 0 {
                body += &format!("{name} = {};\n", self.value(ty, 0));
            }
            self.locals.push((ty, name));
        }
        if !self.simple {
            body += &format!(
                "patience = patience - 1; if (patience < 0) return {};\n",
                self.value(signature.result, 0)
            );
        }
        body += &self.block(if self.simple { 1 } else { 2 + usize::from(self.dense) });
        let result = self.value(signature.result, 2);
        format!("{} = {{\n{body}return {result};\n}};\n", signature.declare(&format!("fn{index}")))
    }

    fn ty(&mut self) -> Ty {
        if self.dense && self.random.u8(..4) > 0 { Ty::Float } else { self.pick(&Ty::WEIGHTED) }
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn block(&mut self, depth: usize) -> String {
        let most = if self.simple || self.dense && depth < 2 { 2 } else { 5 };
        (0..self.random.usize(1..=most)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: usize) -> String {
        let nested = depth > 0;
        match self.random.u8(..if self.dense && nested { 14 } else { 24 }) {
            0..3 if nested => format!("if ({}) {{ {} }}", self.condition(2), self.block(depth - 1)),
            3..5 if nested => {
                let (test, yes, no) =
                    (self.condition(2), self.block(depth - 1), self.block(depth - 1));
                format!("if ({test}) {{ {yes} }} else {{ {no} }}")
            }
            5..7 if nested => {
                self.loops += 1;
                let (i, test, body) =
                    (format!("i{}", self.loops), self.condition(1), self.block(depth - 1));
                let also = self.pick(&[String::new(), format!("&& ({test})")]);
                format!(
                    "local float {i}; for ({i} = 0; ({i} < 3) {also}; {i} += 1) {{ {body} if ({test}) continue; }}"
                )
            }
            7 if nested => {
                let (value, first, second) =
                    (self.value(Ty::Float, 1), self.block(0), self.block(0));
                format!(
                    "switch ({value}) {{ case 0: {first} case 1 .. 2: {second} break; default: note(7); }}"
                )
            }
            8 => {
                let (test, result) = (self.condition(1), self.signatures[self.current].result);
                format!("if ({test}) return {};", self.value(result, 1))
            }
            9..12 if !self.simple && !self.dense => self.effect(),
            12 => format!(
                "{} {} {};",
                self.place(Ty::Float),
                self.pick(&["+=", "-=", "*=", "|="]),
                self.value(Ty::Float, 1)
            ),
            _ => self.assignment(),
        }
    }

    fn assignment(&mut self) -> String {
        let ty = self.ty();
        format!("{} = {};", self.place(ty), self.value(ty, 2))
    }

    fn effect(&mut self) -> String {
        let target = self.random.usize(..FUNCTIONS);
        let alike: Vec<_> = (0..FUNCTIONS)
            .filter(|&other| self.signatures[other] == self.signatures[target])
            .collect();
        let other = self.pick(&alike);
        match self.random.u8(..9) {
            // Only a patient function may replace a simple one, or the two could recurse for ever.
            0..2 if other >= FUNCTIONS / 2 || other <= target => {
                format!("externset(0, via{other}, \"fn{target}\");")
            }
            2 => format!("externset(0, {}, \"TUNABLE\");", self.value(Ty::Float, 1)),
            3 => format!("via{target} = fn{other};"),
            4 => self
                .pick(&["pose();", "reenter(pose);", "if (self.think) self.think();"])
                .to_owned(),
            5 if self.pointers => {
                let target = self.pick(&["f_g0", "self.f_m0", "table[2]", "e_g0.f_m1"]);
                format!("{{ local float *p = &{target}; *p = *p + {}; }}", self.value(Ty::Float, 1))
            }
            6 if self.role != Role::Alone => format!("change({});", self.random.u8(..6)),
            _ => format!("note({});", self.value(Ty::Float, 2)),
        }
    }

    fn condition(&mut self, depth: usize) -> String {
        let ty = self.ty();
        let inner = depth.saturating_sub(1);
        match self.random.u8(..10) {
            0..3 if depth > 0 => {
                format!(
                    "({}) {} ({})",
                    self.condition(inner),
                    self.pick(&["&&", "||"]),
                    self.condition(inner)
                )
            }
            3 if depth > 0 => format!("!({})", self.condition(inner)),
            4 => format!("!({})", self.value(ty, inner)),
            5 => self.value(Ty::Float, depth),
            6..8 => format!(
                "{} {} {}",
                self.value(ty, inner),
                self.pick(&["==", "!="]),
                self.value(ty, inner)
            ),
            _ => {
                let comparison = self.pick(&["<", "<=", ">", ">=", "&"]);
                format!(
                    "{} {comparison} {}",
                    self.value(Ty::Float, depth),
                    self.value(Ty::Float, inner)
                )
            }
        }
    }

    fn place(&mut self, ty: Ty) -> String {
        let (letter, number) = (ty.names().1, self.random.u8(..2));
        let locals: Vec<_> =
            self.locals.iter().filter(|local| local.0 == ty).map(|local| local.1.clone()).collect();
        match self.random.u8(..12) {
            0..5 if !locals.is_empty() => self.pick(&locals),
            5 if ty == Ty::Float => {
                format!("{}_{}", self.place(Ty::Vector), self.pick(&['x', 'y', 'z']))
            }
            6 if ty == Ty::Entity => "self".to_owned(),
            7 if ty == Ty::Float && self.random.u8(..4) == 0 => "table[f_g0 & 3]".to_owned(),
            6..8 => format!("{letter}_g{number}"),
            8..10 => format!("self.{letter}_m{number}"),
            _ if self.random.u8(..100) == 0 => format!("wild.{letter}_m{number}"),
            _ => format!("{}.{letter}_m{number}", self.place(Ty::Entity)),
        }
    }

    fn value(&mut self, ty: Ty, depth: usize) -> String {
        let depth = if self.dense { depth.min(1) } else { depth };
        if depth == 0 || self.random.u8(..4) == 0 {
            return match (ty, self.random.u8(..3)) {
                (Ty::Float, 0) => {
                    self.pick(&["0", "1", "2", "3", "0.5", "-1", "8", "TUNABLE", "time"]).to_owned()
                }
                (Ty::Vector, 0) => self.pick(&["'0 0 0'", "'1 2 3'", "'0 -4 0.5'"]).to_owned(),
                (Ty::Text, 0) => self.pick(&["\"\"", "\"1\"", "\"text\""]).to_owned(),
                _ => self.place(ty),
            };
        }
        let callable = if self.simple { self.current } else { FUNCTIONS };
        let callees: Vec<_> =
            (0..callable).filter(|&index| self.signatures[index].result == ty).collect();
        let next = depth - 1;
        match (ty, self.random.u8(..10)) {
            (_, 0..3) if !callees.is_empty() && !self.dense => {
                let callee = self.pick(&callees);
                self.call(callee, next)
            }
            (_, 3) => format!(
                "(({}) ? {} : {})",
                self.condition(next),
                self.value(ty, next),
                self.value(ty, next)
            ),
            (Ty::Float, 4) => {
                format!("{}({})", self.pick(&["floor", "fabs"]), self.value(ty, next))
            }
            (Ty::Float, 5) => match self.random.u8(..4) {
                0 => format!("vlen({})", self.value(Ty::Vector, next)),
                1 => {
                    format!("({} * {})", self.value(Ty::Vector, next), self.value(Ty::Vector, next))
                }
                2 => format!("({})", self.condition(next)),
                _ => "random()".to_owned(),
            },
            (Ty::Float, _) => {
                let op = self.pick(&['+', '+', '-', '-', '*', '/', '&', '|']);
                format!("({} {op} {})", self.value(ty, next), self.value(ty, next))
            }
            (Ty::Vector, 4) => format!("normalize({})", self.value(ty, next)),
            (Ty::Vector, 5) => {
                format!("({} * {})", self.value(ty, next), self.value(Ty::Float, next))
            }
            (Ty::Vector, 6) => {
                format!("({} * {})", self.value(Ty::Float, next), self.value(ty, next))
            }
            (Ty::Vector, _) => format!(
                "({} {} {})",
                self.value(ty, next),
                self.pick(&['+', '-']),
                self.value(ty, next)
            ),
            (Ty::Entity, 4) if self.random.u8(..4) == 0 => {
                format!("nextent({})", self.value(ty, next))
            }
            (Ty::Text, 4) => format!("ftos({})", self.value(Ty::Float, next)),
            _ => self.place(ty),
        }
    }

    fn call(&mut self, callee: usize, depth: usize) -> String {
        let mut parameters = self.signatures[callee].parameters.clone();
        // The missing argument is whatever an earlier call left there, which is not defined after a
        // fault. With addons, the game goes on after those.
        let may_omit = self.role == Role::Alone && parameters.last() == Some(&Ty::Float);
        if may_omit && self.random.u8(..12) == 0 {
            parameters.pop();
        }
        let arguments: Vec<_> = parameters.iter().map(|&ty| self.value(ty, depth)).collect();
        let name = if !self.simple && self.random.u8(..6) == 0 { "via" } else { "fn" };
        format!("{name}{callee}({})", arguments.join(", "))
    }
}
