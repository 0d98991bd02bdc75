//! Starts a mod with its addons on no map, and notes what each of them did.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use multiprogs_dat::analysis::{Analysis, Use};
use multiprogs_dat::{Body, Escaped, parameter};
use multiprogs_game::{Game, Report, Settings};
use multiprogs_vm::{Config, Func, Global, Loaded, Observer, ProgsId, Vm};
use serde::Serialize;

use super::links;
use crate::files::{NamedFiles, find_file};
use crate::headless::{Headless, Output};

const EXTERNVALUE: u32 = 203;

#[derive(Serialize)]
pub struct Survey {
    pub ok: bool,
    pub game: String,
    pub main: Findings,
    pub addons: Vec<Findings>,
}

/// What one progs does.
#[derive(Default, Serialize)]
pub struct Findings {
    pub file: String,
    pub loaded: bool,
    pub hooks: Vec<Hook>,
    pub imports: Vec<String>,
    pub fields: Vec<Field>,
    pub clashes: Vec<String>,
    pub missing_builtins: Vec<Builtin>,
    pub warnings: Vec<String>,
    pub errors: Vec<String>,
}

#[derive(Serialize)]
pub struct Hook {
    pub target: String,
    pub function: String,
}

#[derive(Serialize)]
pub struct Field {
    pub name: String,
    pub r#type: String,
}

#[derive(Serialize)]
pub struct Builtin {
    pub number: u32,
    pub name: String,
}

impl Survey {
    pub fn take(progs: &Path, addons: &[PathBuf], config: Config) -> Result<Survey> {
        let mut files = NamedFiles::around(progs)?;
        // A file that is missing is one more finding, which the load will make.
        let name = |path: &PathBuf| match find_file(path) {
            Some(file) => files.addon_on_disk(&file),
            None => Ok(files.addon(path).unwrap_or_else(|_| path.display().to_string())),
        };
        let addons = addons.iter().map(name).collect::<Result<_>>()?;
        let config = Config { isolate: true, ..config };
        let settings = Settings { config, main: files.main, addons, client_slots: 0 };
        let reports = Rc::<RefCell<Vec<Report>>>::default();
        let sink = reports.clone();
        let engine = Headless::new(files.library, move |output| {
            if let Output::Report(report) = output {
                sink.borrow_mut().push(report.clone());
            }
        });
        engine.discard_writes();
        let game = Game::load(engine, &settings)?;
        let fetches = Rc::new(Fetches::default());
        game.vm().observe(fetches.clone());
        let fault = Headless::start(&game).err();

        let mut survey = Survey::of(&game, &fetches);
        survey.main.errors.extend(fault.map(|fault| fault.to_string()));
        reports.take().iter().for_each(|report| survey.file(report));
        survey.ok = survey.addons.iter().chain([&survey.main]).all(|it| it.errors.is_empty());
        Ok(survey)
    }

    fn of(game: &Game, fetches: &Fetches) -> Survey {
        let vm = game.vm();
        let mut loaded = vm.progs().into_iter().map(|progs| Findings::of(vm, &progs, fetches));
        let absent = game.addon_list().into_iter().filter(|name| vm.progs_named(name).is_none());
        let absent = absent.map(|file| Findings { file, ..Findings::default() });
        let main = loaded.next().unwrap_or_default();
        let addons = loaded.chain(absent).collect();
        Survey { ok: true, game: game.family().to_string(), main, addons }
    }

    /// Puts a report with the progs that it starts by naming, or else with the mod.
    fn file(&mut self, report: &Report) {
        let about =
            |findings: &Findings| report.text().strip_prefix(&format!("{}: ", findings.file));
        let is_about = |findings: &&mut Findings| about(findings).is_some();
        let findings = self.addons.iter_mut().find(is_about).unwrap_or(&mut self.main);
        let text = about(findings).unwrap_or(report.text()).to_owned();
        match report {
            Report::Clash(_) => &mut findings.clashes,
            Report::Warning(_) => &mut findings.warnings,
            _ => &mut findings.errors,
        }
        .push(text);
    }
}

impl Findings {
    fn of(vm: &Vm, progs: &Loaded, fetches: &Fetches) -> Findings {
        let (id, analysis) = (progs.id(), Analysis::new(progs.dat()));
        let words = (0..).zip(&analysis.uses).filter(|(_, uses)| uses.contains(Use::CALLED));
        let called: BTreeSet<_> =
            words.filter_map(|(word, _)| analysis.function_in(word)).collect();
        let builtin = |(index, number)| Builtin { number, name: progs.function_name(index) };
        let missing = vm.missing_builtins(progs).into_iter();
        let missing_builtins = missing.filter(|it| called.contains(&it.0)).map(builtin).collect();
        let file = progs.name().to_owned();
        let own = Findings { file, loaded: true, missing_builtins, ..Findings::default() };
        if id == ProgsId::MAIN {
            return own;
        }
        let hooks = vm.hooks().into_iter().filter(|hook| hook.owner == Some(id));
        let hooks: Vec<_> = hooks
            .map(|hook| Hook {
                target: hook.target,
                function: vm.function_name(hook.new).unwrap_or_default(),
            })
            .collect();
        let fields = vm.fields().into_iter().filter(|it| it.origin == Some(id) && !it.is_alias);
        let fields = fields
            .map(|field| Field {
                name: Escaped(&field.name).to_string(),
                r#type: field.ty.to_string(),
            })
            .collect();
        let fetched = fetches.0.borrow();
        let fetched = fetched.iter().filter(|(by, _)| *by == id).map(|(_, name)| name.clone());
        let mut imports = declared_imports(&analysis);
        imports.extend(fetched.filter(|name| hooks.iter().all(|hook| hook.target != *name)));
        let mut errors = links::unknown_shared(vm, progs, &analysis);
        errors.extend(links::unknown_externcalls(vm, progs, &analysis));
        Findings { hooks, fields, errors, imports: imports.into_iter().collect(), ..own }
    }
}

/// The `extern` functions of a progs, and the `shared` globals that its code uses.
fn declared_imports(Analysis { dat, uses, .. }: &Analysis) -> BTreeSet<String> {
    let by_code = Use::READ | Use::WRITTEN | Use::CALLED | Use::FIELD | Use::BASE;
    let is_used = |word: u32| uses.get(word as usize).is_some_and(|it| it.intersects(by_code));
    let shared = dat.global_defs.iter().filter(|def| def.shared && is_used(def.offset));
    let names = shared.map(|def| dat.string(def.name)).chain(dat.imports.iter().map(AsRef::as_ref));
    // A star marks the compiler's own globals.
    names.filter(|name| !name.contains(&b'*')).map(|name| Escaped(name).to_string()).collect()
}

/// The names that each progs has asked `externvalue` for.
#[derive(Default)]
struct Fetches(RefCell<BTreeSet<(ProgsId, String)>>);

impl Observer for Fetches {
    fn enter(&self, vm: &Vm, function: Func) {
        if let Some((progs, index)) = vm.declaration(function)
            && progs.dat().functions[index as usize].body() == Body::Builtin(EXTERNVALUE)
        {
            let name = vm.text(vm.get(Global::at(parameter(1))));
            let name = Escaped(name.strip_prefix(b"&").unwrap_or(&name)).to_string();
            self.0.borrow_mut().insert((progs.id(), name));
        }
    }
}
