//! A small host for the tests: QuakeC from text, and a `say` builtin whose words can be compared.

use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;

use multiprogs_dat::Progs;
use multiprogs_vm::{Call, Config, EngineKind, Fault, Files, Func, NoticeKind, Vm};

/// On one line, so that a test's own line numbers hold.
const PRELUDE: &str = "void(string text, ...) say = #1; string(float f) ftos = #2; \
    string(string first, ...) strcat = #3; entity() spawn = #4; void() fail = #5; \
    __variant(float progs, string name, ...) externcall = #201; float(string file) addprogs = #202; \
    __variant(float progs, string name) externvalue = #203; \
    void(float progs, __variant value, string name) externset = #204; \
    __variant(string name, __variant hook) hookfunction = #0; \
    __variant(float number, __variant hook) hookbuiltin = #0; float() argcount = #0; ";

pub fn compile(source: &str) -> Progs {
    multiprogs_compiler::compile_source(format!("#pragma TARGET FTE\n{PRELUDE}{source}")).unwrap()
}

pub fn bytes(source: &str) -> Vec<u8> {
    compile(source).to_bytes("test.dat").unwrap()
}

/// The settings for each engine. Code is translated at once, or tests would end before it was.
pub fn engines() -> impl Iterator<Item = Config> {
    let config = |&engine| Config { engine, warm_up: 0, budget: 100_000, ..Config::default() };
    EngineKind::ALL.iter().map(config).inspect(|config| println!("on {:?}", config.engine))
}

/// The same, where a faulty addon is switched off.
pub fn isolating_engines() -> impl Iterator<Item = Config> {
    engines().map(|config| Config { isolate: true, ..config })
}

/// Runs a test that nests calls deeply on as much stack as the crate's page asks for.
pub fn on_the_stated_stack(test: fn()) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

pub struct Host {
    vm: Vm,
    pub files: Files,
    words: Rc<RefCell<Vec<String>>>,
}

impl Deref for Host {
    type Target = Vm;

    fn deref(&self) -> &Vm {
        &self.vm
    }
}

impl Host {
    /// A machine in which nothing has run yet.
    pub fn new(config: Config, main: Vec<u8>) -> Host {
        let (files, words) = (Files::new(), Rc::new(RefCell::new(Vec::new())));
        files.insert("main.dat", main);
        let (vm, said) = (Vm::new(config, files.clone(), "main.dat").unwrap(), words.clone());
        vm.define(1, "say", move |call: &Call| {
            said.borrow_mut().push(String::from_utf8_lossy(&call.joined(0)).into_owned());
        });
        vm.define(2, "ftos", |_: &Vm, number: f32| number.to_string());
        vm.define(3, "strcat", |call: &Call| call.joined(0));
        vm.define(4, "spawn", |vm: &Vm| vm.claim(vm.entity_count()));
        vm.define(5, "fail", |_: &Vm| Err::<(), _>(Fault::host("it failed")));
        Host { vm, files, words }
    }

    /// A machine that has been through both phases with these addons, by name and source.
    pub fn start(config: Config, main: &str, addons: &[(&str, &str)]) -> Host {
        let host = Host::new(config, bytes(main));
        addons.iter().for_each(|(name, source)| host.put(name, source));
        host.vm.start(addons.iter().map(|(name, _)| name)).unwrap();
        host.init_entities().unwrap();
        host
    }

    pub fn put(&self, name: &str, source: &str) {
        self.files.insert(name, bytes(source));
    }

    /// What was said since this was last asked.
    pub fn said(&self) -> String {
        self.words.take().join(" ")
    }

    /// Calls a function, and returns what was said.
    pub fn run(&self, name: &str) -> String {
        self.call(self.function(name).unwrap_or(Func::NULL), ()).unwrap();
        self.said()
    }

    /// The names of the hooks on a function, innermost first.
    pub fn chain(&self, target: &str) -> Vec<String> {
        let hooks = self.hooks().into_iter().filter(|hook| hook.target == target);
        hooks.map(|hook| self.function_name(hook.new).unwrap()).collect()
    }

    /// The addons that were switched off since this was last asked, and why.
    pub fn switched_off(&self) -> Vec<(String, Fault)> {
        let notices = self.take_notices().into_iter();
        let faults = notices.filter_map(|notice| match notice.kind {
            NoticeKind::SwitchedOff(_, fault) => Some((notice.progs, fault)),
            _ => None,
        });
        faults.collect()
    }
}
