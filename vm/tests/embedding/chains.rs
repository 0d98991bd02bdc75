//! Random loads, unloads, reloads and faults on three addons, against a model of their chains.

use std::sync::LazyLock;

use multiprogs_vm::Config;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::host::{Host, bytes, isolating_engines};

const NAMES: [&str; 3] = ["a", "b", "c"];
/// Two functions and a builtin.
const TARGETS: [&str; 3] = ["first", "second", "third"];

const MAIN: &str = r#"
    float(float n) third = #9;
    float first(float n) { say("first", ftos(n)); return n; }
    float second(float n) { say("second", ftos(n)); return n; }
    void frame() { say(ftos(first(0))); say(ftos(second(0))); say(ftos(third(0))); }"#;

/// Each hook adds one on the way in and ten on the way out. `trouble` makes one of them fail.
const HOOK: &str = r#"
    var float(float n) old_TARGET;
    float NAME_TARGET(float n) {
        say("NAME");
        if (trouble == 2 * INDEX + 1) fail();
        float result = old_TARGET(n + 1);
        if (trouble == 2 * INDEX + 2) fail();
        return result + 10;
    }"#;

const INIT: &str = r#"
    void init() {
        trouble = 0;
        old_first = hookfunction("first", NAME_first);
        old_second = externvalue(0, "second");
        externset(0, NAME_second, "second");
        old_third = hookbuiltin(9, NAME_third);
    }"#;

/// The main progs, then the addons.
static FILES: LazyLock<(Vec<u8>, [Vec<u8>; 3])> = LazyLock::new(|| {
    let hook = |(index, target): (usize, &&str)| {
        HOOK.replace("TARGET", target).replace("INDEX", &index.to_string())
    };
    let hooks: String = TARGETS.iter().enumerate().map(hook).collect();
    let addon = |name| bytes(&format!("float trouble; {hooks} {INIT}").replace("NAME", name));
    (bytes(MAIN), NAMES.map(addon))
});

#[derive(Clone, Copy, Debug)]
enum Step {
    Load,
    Unload,
    Reload,
    ReloadDamaged,
    Fault { target: usize, after_call: bool },
}

fn steps() -> impl Strategy<Value = Vec<(usize, Step)>> {
    let fault = |(target, after_call)| Step::Fault { target, after_call };
    let step = prop_oneof![
        4 => Just(Step::Load),
        2 => Just(Step::Unload),
        2 => Just(Step::Reload),
        1 => Just(Step::ReloadDamaged),
        2 => (0..TARGETS.len(), any::<bool>()).prop_map(fault),
    ];
    prop::collection::vec((0..NAMES.len(), step), 1..40)
}

#[derive(Default)]
struct Model {
    /// The addons whose hooks are in force, innermost first.
    chain: Vec<usize>,
    /// Those that are loaded, even if switched off.
    loaded: [bool; 3],
    /// An addon, the target on which its hook will fail, and whether after passing the call on.
    trouble: Option<(usize, usize, bool)>,
}

impl Model {
    /// Takes a step, and says whether the machine should accept it.
    fn step(&mut self, addon: usize, step: Step) -> bool {
        let is_running = self.chain.contains(&addon);
        let works = match step {
            Step::Load => !is_running,
            Step::Unload | Step::Reload => self.loaded[addon],
            Step::ReloadDamaged => false,
            Step::Fault { target, after_call } => {
                self.trouble = is_running.then_some((addon, target, after_call));
                return is_running;
            }
        };
        if works {
            self.chain.retain(|&other| other != addon);
            self.loaded[addon] = !matches!(step, Step::Unload);
            self.chain.extend(self.loaded[addon].then_some(addon));
        }
        works
    }

    /// What a frame says.
    fn frame(&mut self) -> String {
        let mut words = Vec::new();
        for target in 0..TARGETS.len() {
            let result = self.call(&self.chain.clone(), target, 0, &mut words);
            words.push(result.to_string());
        }
        words.join(" ")
    }

    fn call(&mut self, chain: &[usize], target: usize, n: u32, words: &mut Vec<String>) -> u32 {
        let Some((&addon, below)) = chain.split_last() else {
            words.push(format!("{}{n}", TARGETS[target]));
            return n;
        };
        words.push(NAMES[addon].to_owned());
        match self.trouble.take_if(|&mut (who, at, _)| (who, at) == (addon, target)) {
            Some((.., after_call)) => {
                self.chain.retain(|&other| other != addon);
                self.call(below, target, n + u32::from(after_call), words)
            }
            None => self.call(below, target, n + 1, words) + 10,
        }
    }
}

/// Takes a step, and says whether the machine accepted it.
fn take(host: &Host, addon: usize, step: Step) -> bool {
    let (name, is_damaged) = (NAMES[addon], matches!(step, Step::ReloadDamaged));
    let file = &FILES.1[addon];
    host.files.insert(name, if is_damaged { &file[..file.len() / 2] } else { file });
    match step {
        Step::Load => host.load_addon(name).is_ok(),
        Step::Unload => host.unload_addon(name).is_ok(),
        Step::Reload | Step::ReloadDamaged => host.reload_addon(name).is_ok(),
        Step::Fault { target, after_call } => {
            let trouble = host.progs_named(name).and_then(|it| host.global_in(it.id(), "trouble"));
            let code = (2 * target + 1 + usize::from(after_call)) as f32;
            trouble.inspect(|&trouble| host.set(trouble, code)).is_some()
        }
    }
}

fn follows_the_model(config: &Config, steps: &[(usize, Step)]) -> Result<(), TestCaseError> {
    let (host, mut model) = (Host::new(config.clone(), FILES.0.clone()), Model::default());
    host.define(9, "third", |vm: &multiprogs_vm::Vm, n: f32| {
        let say = vm.function("say").unwrap();
        vm.call(say, (vm.string(format!("third{n}"))?,)).map(|_| n)
    });
    host.init_entities().unwrap();
    for &(addon, step) in steps {
        prop_assert_eq!(take(&host, addon, step), model.step(addon, step));
        prop_assert_eq!(host.run("frame"), model.frame());
        for target in TARGETS {
            let chain = model.chain.iter().map(|&addon| format!("{}_{target}", NAMES[addon]));
            prop_assert_eq!(host.chain(target), chain.collect::<Vec<_>>());
        }
        prop_assert_eq!(NAMES.map(|name| host.progs_named(name).is_some()), model.loaded);
    }
    Ok(())
}

#[test]
fn chains_always_equal_the_models() {
    let settings = ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    for config in isolating_engines() {
        let mut runner = TestRunner::new(settings.clone());
        runner.run(&steps(), |steps| follows_the_model(&config, &steps)).unwrap();
    }
}
