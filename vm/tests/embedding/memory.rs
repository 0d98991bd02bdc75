//! No form of store reaches a hidden word, and every store to a watched field is noticed.

use std::ops::Range;

use multiprogs_dat::{Form, Opcode, Progs, Statement};
use multiprogs_vm::{Config, Entity, Field, Value};

use crate::host::{Host, compile, engines};

const TEMPLATE: &str =
    "entity target; int place, pointer, index, zero, scratch; vector value, result;
    void probe() { result = value; }";

const SECRET: i32 = 0x5ec2e7;

/// A few statements that store `width` words at word `place` of `target`.
struct Store {
    statements: Vec<Statement>,
    width: u32,
}

/// Every opcode that writes an entity, by every way of naming the word.
fn stores(dat: &Progs) -> Vec<Store> {
    let word = |name: &str| {
        dat.global_defs.iter().find(|def| dat.string(def.name) == name).unwrap().offset
    };
    let [target, place, pointer, index, zero, scratch, value, result] =
        ["target", "place", "pointer", "index", "zero", "scratch", "value", "result"].map(word);
    let address = Statement::new(Opcode::ADDRESS, target, place, scratch);
    let mut stores = Vec::new();
    for op in Opcode::all() {
        let with = |a, b, c| Statement::new(op, a, b, c);
        let (width, ways) = match op.form() {
            Form::StoreField(width) => (width, vec![vec![with(target, place, value)]]),
            Form::StorePointer(width, _) => {
                let indexed = vec![with(value, pointer, index)];
                (width, vec![indexed, vec![address, with(value, scratch, zero)]])
            }
            Form::UpdatePointer { op, .. } => {
                (op.widths()[0], vec![vec![address, with(value, scratch, result)]])
            }
            _ => continue,
        };
        stores.extend(ways.into_iter().map(|statements| Store { statements, width: width.into() }));
    }
    stores
}

/// An entity whose words from `first` on are plain, watched, plain, plain, hidden, hidden, plain...
struct Subject {
    host: Host,
    entity: Entity,
    first: u32,
    watched: u32,
    hidden: Range<u32>,
}

impl Subject {
    fn new(config: Config, mut dat: Progs, store: &Store) -> Subject {
        let probe = dat.functions.iter().position(|it| dat.string(it.name) == "probe").unwrap();
        dat.functions[probe].first_statement = dat.statements.len() as i32;
        dat.statements.extend(&store.statements);
        dat.statements.push(Statement::new(Opcode::DONE, 0, 0, 0));
        dat.lines.clear();
        let host = Host::new(config, dat.to_bytes("main.dat").unwrap());
        host.add_hidden_words(0).unwrap();
        let before = ["a", "b", "c", "d"].map(|name| host.add_field::<f32>(name).unwrap());
        let hidden = host.add_hidden_words(2).unwrap();
        host.add_field::<[f32; 3]>("after").unwrap();
        host.watch(before[1], 1);
        host.init_entities().unwrap();
        let (first, watched) = (before[0].offset(), before[1].offset());
        Subject { entity: host.claim(1).unwrap(), host, first, watched, hidden: hidden..hidden + 2 }
    }

    fn set<T: Value>(&self, name: &str, value: T) {
        self.host.set(self.host.global(name).unwrap(), value);
    }

    /// Makes the store at a word, and says whether that was allowed and whether it was noticed.
    fn store_at(&self, place: u32) -> (bool, bool) {
        let (host, fields) = (&self.host, self.host.fields_of(self.entity).unwrap());
        let world = host.entities_ptr().addr() - host.globals_ptr().addr();
        self.hidden.clone().for_each(|word| fields.set(Field::at(word), SECRET));
        self.set("target", self.entity);
        self.set("value", [3.0, 5.0, 7.0]);
        self.set("place", place as i32);
        self.set("pointer", (world as u32 + self.entity.0 + self.first * 4) as i32);
        self.set("index", (place - self.first) as i32);
        let is_allowed = host.call(host.function("probe").unwrap(), ()).is_ok();
        assert!(self.hidden.clone().all(|word| fields.get(Field::<i32>::at(word)) == SECRET));
        (is_allowed, host.take_touched().is_some())
    }
}

#[test]
fn stores_never_reach_hidden_words_and_are_noticed_in_watched_ones() {
    let dat = compile(TEMPLATE);
    let stores = stores(&dat);
    assert!(stores.len() > 30);
    for (config, store) in engines().flat_map(|it| stores.iter().map(move |s| (it.clone(), s))) {
        let subject = Subject::new(config, dat.clone(), store);
        // Often enough for the optimiser to stop taking the operands for constants.
        for place in (subject.first..=subject.hidden.end).cycle().take(28) {
            let words = place..place + store.width;
            let is_allowed = !words.clone().any(|word| subject.hidden.contains(&word));
            let expected = (is_allowed, is_allowed && words.contains(&subject.watched));
            assert_eq!(subject.store_at(place), expected, "{:?} at {place}", store.statements);
        }
    }
}

#[test]
fn a_hidden_system_field_has_other_words_for_quakec() {
    let main =
        r#".string model; void frame() { entity e = spawn(); e.model = "box"; say(e.model); }"#;
    let mut layout = multiprogs_vm::Family::NetQuake.fields();
    let engines_word = Field::<i32>::at(layout.find(|def| def.name == "model").unwrap().offset);
    for config in engines() {
        let host = Host::start(Config { hidden_fields: vec!["model"], ..config }, main, &[]);
        assert_eq!(host.run("frame"), "box");
        assert_eq!(host.load(host.entity(1), engines_word), 0);
    }
}
