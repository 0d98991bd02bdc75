//! The digest by which two runs of a match are compared.
//!
//! It goes by meaning, never by how the machine happens to number things: strings by their text,
//! functions by their names, entities by their indices, and all NaNs alike.

use std::rc::Rc;

use hashbrown::HashMap;
use multiprogs_vm::{Entity, Field, Func, Global, Loaded, Str, Type, Vm};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Words to look at, each with the type of what it holds.
type Words = Vec<(u32, Type)>;

/// A digest of a machine's state over time.
#[derive(Clone, Default)]
pub struct StateHash {
    value: u64,
    /// The progs that the two lists were made for.
    progs: Vec<Rc<Loaded>>,
    globals: Words,
    fields: Words,
}

impl StateHash {
    /// The digest so far.
    pub fn value(&self) -> u64 {
        self.value
    }

    /// Takes in every saved global and every field of every entity, removed ones too.
    pub fn absorb(&mut self, vm: &Vm) {
        let progs = vm.progs();
        if !progs.iter().map(Rc::as_ptr).eq(self.progs.iter().map(Rc::as_ptr)) {
            self.globals = progs.iter().flat_map(|progs| saved_globals(progs)).collect();
            self.fields = fields(vm);
            self.progs = progs;
        }
        let mut record = Record { vm, bytes: Vec::new(), functions: HashMap::new() };
        record.describe(&self.globals, |word| vm.get(Global::at(word)));
        self.value = xxh3_64_with_seed(&record.bytes, self.value);
        for entity in (0..vm.entity_count()).map(|index| vm.entity(index)) {
            let Some(fields) = vm.fields_of(entity) else { continue };
            record.describe(&self.fields, |word| fields.get(Field::at(word)));
            record.bytes.push(vm.is_live(entity).into());
            self.value = xxh3_64_with_seed(&record.bytes, self.value);
        }
    }
}

/// A struct's members have defs of their own, which give their types.
fn saved_globals(progs: &Loaded) -> Words {
    let defs = progs.dat().global_defs.iter().filter(|def| def.saved);
    let types: HashMap<_, _> = defs.map(|def| (progs.address(def.offset), def.ty)).collect();
    let mut words = Words::new();
    for variable in progs.variables().filter(|variable| variable.saved) {
        let typed = |address| (address, types.get(&address).copied().unwrap_or(variable.ty));
        words.extend(variable.addresses.clone().map(typed));
    }
    words
}

fn fields(vm: &Vm) -> Words {
    let fields = vm.fields().into_iter().filter(|field| !field.is_alias);
    fields.flat_map(|it| (0..it.ty.width()).map(move |word| (it.offset + word, it.ty))).collect()
}

/// The bytes that stand for the globals, or for one entity.
struct Record<'a> {
    vm: &'a Vm,
    bytes: Vec<u8>,
    functions: HashMap<Func, u64>,
}

impl Record<'_> {
    /// Most words are zero, so only the others are listed, each with its place.
    fn describe(&mut self, words: &Words, read: impl Fn(u32) -> i32) {
        self.bytes.clear();
        for (place, &(word, ty)) in words.iter().enumerate() {
            let bits = read(word) as u32;
            if bits != 0
                && let Some(meaning) = self.meaning(bits, ty)
            {
                self.bytes.extend((place as u32).to_le_bytes());
                self.bytes.extend(meaning.to_le_bytes());
            }
        }
    }

    /// `None` for the empty string, whose content is that of the null string.
    fn meaning(&mut self, bits: u32, ty: Type) -> Option<u64> {
        let vm = self.vm;
        Some(match ty {
            Type::Float | Type::Vector if f32::from_bits(bits).is_nan() => u64::MAX,
            Type::String => xxh3_64(&Some(vm.text(Str(bits))).filter(|text| !text.is_empty())?),
            Type::Function => *self.functions.entry(Func(bits)).or_insert_with(|| {
                xxh3_64(vm.function_name(Func(bits)).unwrap_or_default().as_bytes())
            }),
            Type::Entity => vm.index_of(Entity(bits)).map_or(u64::MAX, u64::from),
            _ => bits.into(),
        })
    }
}
