//! Errors, console prints and id's debugging aids.

use std::rc::Rc;

use bstr::ByteSlice;
use multiprogs_dat::{Escaped, Progs, Quoted, Role, Type, number_text};
use multiprogs_vm::{Entity, Family, Fault, Observer, ProgsId, Site, Vm};

use super::table::{Joined, Table};
use super::world::own;
use crate::{Engine, Game, plain_text};

/// What printing one statement takes from the budget, beyond the search for its names.
const TRACE_PRICE: u64 = 200;

pub fn define(table: &Table) {
    table.define(10, "error", |_: &Game, text: Joined| Err::<(), _>(Fault::host(line(&text))));
    table.define(11, "objerror", object_error);
    table.define(25, "dprint", |game: &Game, text: Joined| match game.vm.caller() {
        Some(ProgsId::MAIN) => game.engine.mods_print(&text),
        _ => game.engine.developer_print(&text),
    });
    table.define(339, "print", |game: &Game, text: Joined| game.engine.print(&text));
    table.define(6, "break", |game: &Game| game.warn("a break statement was reached"));
    table.in_world(28, "coredump", |game: &Game| {
        game.engine.print(game.describe_entities().as_bytes());
    });
    table.in_world(31, "eprint", |game: &Game, entity: Entity| {
        game.engine.print(game.describe_entity(entity).as_bytes());
    });
    table.define(29, "traceon", start_trace);
    table.define(30, "traceoff", |game: &Game| game.builtins.end_trace(&game.vm));
}

fn line(text: &[u8]) -> String {
    plain_text(text.trim_ascii_end())
}

/// NetQuake engines have long just removed the entity, and their maps and mods count on that.
fn object_error(game: &Game, text: Joined) -> Result<(), Fault> {
    let entity = own(game).unwrap_or(Entity::WORLD);
    let class = game.vm.text(game.vm.load(entity, game.fields.classname));
    let index = game.vm.index_of(entity).unwrap_or(0);
    let message = format!("{} (entity {index}, class {:?})", line(&text), class.as_bstr());
    let is_mods_own = game.family() == Family::NetQuake && game.vm.running_addon().is_none();
    if !is_mods_own || !game.is_ordinary(entity) {
        return Err(Fault::host(message));
    }
    game.warn(message);
    game.remove(entity);
    Ok(())
}

/// Prints each statement until `traceoff`, or until QuakeC returns to the engine.
fn start_trace(game: &Game) {
    let tracer = Rc::new(Tracer(game.engine.clone()));
    game.builtins.end_trace(&game.vm);
    game.builtins.tracer.set(Some(tracer.clone()));
    game.vm.observe(tracer);
    game.is_unsettled.set(true);
}

struct Tracer(Rc<dyn Engine>);

impl Observer for Tracer {
    fn statement(&self, vm: &Vm, site: Site) -> Result<(), Fault> {
        let Some((progs, _)) = vm.declaration(site.function) else { return Ok(()) };
        let dat = progs.dat();
        let Some(statement) = dat.statements.get(site.statement as usize) else { return Ok(()) };
        let mut text = format!("{}: {}", vm.frame(site), statement.op);
        for (role, operand) in statement.roles().filter(|(role, _)| *role != Role::Unused) {
            text.push(' ');
            text +=
                &if role.is_global() { global(dat, operand) } else { (operand as i32).to_string() };
        }
        vm.charge(TRACE_PRICE + dat.global_defs.len() as u64 / 4);
        self.0.print((text + "\n").as_bytes());
        Ok(())
    }
}

/// A global by its name, a literal by its value, and one that has no def by its offset.
fn global(dat: &Progs, word: u32) -> String {
    let mut defs = dat.global_defs.iter().filter(|def| def.offset == word);
    if let Some(name) = defs.clone().find_map(|def| dat.def_name(def)) {
        return Escaped(name).to_string();
    }
    match defs.find(|def| dat.name(def.name) == b"IMMEDIATE").map(|def| def.ty) {
        None => format!("@{word}"),
        Some(Type::String) => Quoted(dat.string(dat.initial(word)[0])).to_string(),
        ty => number_text(ty, dat.initial(word)),
    }
}
