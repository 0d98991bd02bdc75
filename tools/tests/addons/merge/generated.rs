//! Random addons that hook, unhook, share and call by name print the same merged as linked.

use fastrand::Rng;

use crate::support::Folder;

/// The mod's function `fN` has N parameters.
const FUNCTIONS: usize = 6;
const STEPS: usize = 4;
const PRELUDE: &str = r#"
    void say(string what, float f) { print("> ", what, " ", ftos(f), "\n"); }
    .float weight; .vector heading; float tally; vector place; string word; shared entity box;
"#;

fn list(count: usize, item: impl FnMut(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(", ")
}

fn the_mod() -> String {
    let mut source =
        format!("#define NETQUAKE\n#include \"multiprogs.qh\"\n#pragma forcecrc 5927\n{PRELUDE}");
    for count in 0..FUNCTIONS {
        let said: String = (0..count).map(|at| format!("say(\"f{count}\", p{at});")).collect();
        let next = count
            .checked_sub(1)
            .map_or("tally".into(), |it| format!("f{it}({})", list(it, |at| format!("p{at} + 1"))));
        let parameters = list(count, |at| format!("float p{at}"));
        source += &format!("float f{count}({parameters}) {{ {said} return {next} + 1; }}\n");
    }
    source
        + r#"void initents() { box = spawn(); }
    void report() {
        say(strcat(word, "-", "x", "y"), f5(1, 2, 3, 4, 5) + vlen(place) + (box ? box.weight : 0));
        say(strcat("z"), max(1, tally, 3)); }"#
}

struct Addon<'a> {
    rng: &'a mut Rng,
    number: usize,
    declarations: String,
    hooks: usize,
}

impl Addon<'_> {
    /// Declares a hook, and returns a statement that puts it on or takes it off again.
    fn toggle(&mut self) -> String {
        self.hooks += 1;
        let (hook, target) = (format!("hook{}", self.hooks), self.rng.usize(..FUNCTIONS));
        let label = format!("{}.{hook}", self.number);
        let (on, off) = if self.rng.u8(..4) == 0 {
            let (number, ty) = self.rng.choice([(115, "string"), (95, "float")]).unwrap();
            self.declarations += &format!(
                "var {ty}({ty}) old_{hook};
                {ty} {hook}({ty} a) {{ say(\"{label}\", argcount()); return old_{hook}(a); }}\n"
            );
            (
                format!("old_{hook} = hookbuiltin({number}, {hook})"),
                format!("hookbuiltin({number}, old_{hook})"),
            )
        } else {
            let count = if self.rng.bool() { target } else { self.rng.usize(..=target) };
            let parameters = list(count, |at| format!("float p{at}"));
            let (first, arguments) = (self.plain(target), list(count, |at| format!("p{at} * 2")));
            self.declarations += &format!(
                "var float({parameters}) old_{hook};
                float {hook}({parameters}) {{ say(\"{label}\", tally); {first} return old_{hook}({arguments}) + 3; }}\n"
            );
            let on = match self.rng.bool() {
                true => format!("old_{hook} = hookfunction(\"f{target}\", {hook})"),
                false => format!(
                    "old_{hook} = externvalue(0, \"f{target}\"); externset(0, {hook}, \"f{target}\")"
                ),
            };
            (on, format!("hookfunction(\"f{target}\", old_{hook})"))
        };
        match self.rng.u8(..3) {
            0 => format!("{on}; externcall(MOD, \"report\"); {off};"),
            _ => format!("{on};"),
        }
    }

    /// A statement that sets no hook, and calls only the functions below `limit`.
    fn plain(&mut self, limit: usize) -> String {
        let (value, progs) = (self.rng.u8(1..9), self.rng.i8(-3..4));
        match self.rng.u8(..9) {
            0 => format!("tally += {value};"),
            1 => format!("externset({progs}, {value}, \"tally\");"),
            2 => format!("say(\"peek\", externvalue({progs}, \"tally\"));"),
            3 => format!("externset(floor(tally) & 3, '{value} 0 2', \"place\");"),
            4 => format!("word = \"w{value}\"; if (box) box.weight += (box.heading_y += {value});"),
            5 => format!(
                "say(\"has\", isfunction((tally & 1) ? \"own{}\" : \"none\") + thisprogs);",
                value % 4
            ),
            6 => format!("callfunction({value}, \"own{}\");", value % 4),
            _ if limit == 0 => String::new(),
            _ => {
                let count = self.rng.usize(..limit);
                let arguments: String = (0..count).map(|at| format!(", {}", at + 7)).collect();
                format!("say(\"call\", externcall(MOD, \"f{count}\"{arguments}));")
            }
        }
    }

    fn source(mut self) -> String {
        let number = self.number;
        let mut source = format!("#include \"multiprogs.qh\"\n.float pad{number};\n{PRELUDE}");
        // What a later addon shares is private during the first one's `init` only when linked.
        for shared in ["float tally", "vector place", "string word"] {
            source.extend((number == 1 && self.rng.bool()).then(|| format!("shared {shared};\n")));
        }
        source +=
            &format!("void own{number}(float f) {{ say(\"own{number}\", f + vlen(place)); }}\n");
        let steps = (0..STEPS).map(|step| format!("step{number}_{step}"));
        for function in ["init".into(), "initents".into()].into_iter().chain(steps) {
            let mut statement = || match self.rng.u8(..4) {
                0 => self.toggle(),
                _ => self.plain(FUNCTIONS),
            };
            let body = [statement(), statement()].concat();
            source += &format!("void {function}() {{ {body} }}\n");
        }
        source + &self.declarations
    }
}

#[test]
fn generated_addons_print_the_same_merged_as_linked() {
    for seed in 0..25 {
        let (folder, rng) = (Folder::new(), &mut Rng::with_seed(seed));
        folder.write("mod.qc", the_mod());
        for number in 1..=3 {
            let addon = Addon { rng, number, declarations: String::new(), hooks: 0 };
            folder.write(&format!("a{number}.qc"), addon.source());
        }
        let addons = "--addon a1.qc --addon a2.qc --addon a3.qc";
        let mut steps: Vec<_> =
            (0..3 * STEPS).map(|it| format!("step{}_{} report", it % 3 + 1, it / 3)).collect();
        rng.shuffle(&mut steps);
        let linked = folder.run(&format!("call mod.qc {} {addons}", steps.join(" "))).ok();
        folder.run(&format!("merge mod.qc {addons} -o out.dat")).ok();
        assert!(linked.lines().count() > 100);
        assert_eq!(
            folder.run(&format!("call out.dat {}", steps.join(" "))).ok(),
            linked,
            "seed {seed}"
        );
    }
}
