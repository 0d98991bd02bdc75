//! Finds the mistakes that addon authors make in linking, and says what to do about them.

use bstr::ByteSlice;
use hashbrown::{HashMap, HashSet};
use multiprogs_dat::analysis::{Analysis, Symbol, Use};
use multiprogs_dat::{Form, MAX_PARAMETERS, PARAMETERS, Progs, Role, Type, nearest};

use super::{Image, Loaded, Scope};
use crate::{Func, NoticeKind, ProgsId};

/// An addon's strings are relocated by their defs, which fteqcc drops at -O3.
pub(super) fn check_relocatable(dat: &Progs, uses: &[Use]) -> Result<(), &'static str> {
    let has_literal_defs = dat.global_defs.iter().any(|def| {
        def.ty == Type::String
            && dat.globals[def.offset as usize] != 0
            && dat.def_name(def).is_none()
    });
    if has_literal_defs {
        return Ok(());
    }
    let defs = dat.global_defs.iter().chain(&dat.field_defs).map(|def| def.name);
    let names: HashSet<u32> =
        defs.chain(dat.functions.iter().flat_map(|f| [f.name, f.file])).collect();
    let starts_string = |at: u32| {
        let pair = dat.strings.get((at as usize).wrapping_sub(1)..).and_then(|rest| rest.get(..2));
        matches!(pair, Some([0, 1..=255])) && !names.contains(&at)
    };
    let mut words = dat.globals.iter().zip(uses);
    if words.any(|(&value, &flags)| flags - Use::FRAMED == Use::READ && starts_string(value)) {
        return Err("its string constants have no defs, so it cannot be an addon; \
                    build it with multiprogs, or with fteqcc at -O2 or less");
    }
    Ok(())
}

impl Image {
    /// The types of a function's parameters, as far as its file tells.
    pub(crate) fn parameter_types(&self, func: Func) -> Vec<Option<Type>> {
        let Some((progs, index)) = self.declaration(func) else { return Vec::new() };
        let parameters = Analysis::new(&progs.dat).parameters(&progs.dat.functions[index as usize]);
        parameters.into_iter().map(|parameter| parameter.ty).collect()
    }

    /// Says that something does not have the parameters of the function `target`.
    pub(crate) fn mismatch(
        &self,
        what: &str,
        ours: &[Option<Type>],
        name: &str,
        target: Func,
    ) -> String {
        let list = |types: &[Option<Type>]| {
            let names =
                types.iter().map(|ty| ty.map_or("__variant".to_owned(), |ty| ty.to_string()));
            names.collect::<Vec<_>>().join(", ")
        };
        let (ours, theirs) = (list(ours), list(&self.parameter_types(target)));
        format!("{what} has the parameters ({ours}), but {name} takes ({theirs})")
    }

    /// Says that no progs has `name`, and which names are nearest to it.
    pub fn no_such_name(&self, name: impl AsRef<[u8]>) -> String {
        self.no_such(Scope::Upwards, name.as_ref())
    }

    /// Says that `name` is not in `scope`, and which names are nearest to it.
    pub(crate) fn no_such(&self, scope: Scope, name: &[u8]) -> String {
        let (name, everyone) = (name.as_bstr().to_string(), self.progs());
        let searched = everyone.iter().filter(|progs| match scope {
            Scope::Only(id) => progs.id == id,
            Scope::Upwards | Scope::Downwards => true,
        });
        let place = match (scope, searched.clone().next()) {
            (Scope::Only(_), Some(progs)) => progs.name.clone(),
            (Scope::Only(id), None) => format!("progs {id}, which is not loaded"),
            _ => "any progs".to_owned(),
        };
        let candidates = searched.flat_map(|progs| {
            let has_value = |symbol: &&Symbol| {
                symbol.ty != Type::Function || progs.initial(symbol.words.start) != 0
            };
            let globals = progs.wholes().filter(has_value).map(|symbol| symbol.name(&progs.dat));
            globals.chain(progs.dat.functions.iter().map(|f| progs.dat.name(f.name)))
        });
        match nearest(&name, candidates).as_slice() {
            [] => format!("there is no {name} in {place}"),
            near => format!("there is no {name} in {place}; did you mean {}?", near.join(", ")),
        }
    }

    /// Reports the imports of a progs that name nothing or do not fit, and its stale copies.
    pub(crate) fn review_links(&self, progs: &Loaded) {
        let imports: HashMap<u32, &Symbol> = (progs.wholes())
            .filter(|symbol| symbol.ty == Type::Function && progs.initial(symbol.words.start) == 0)
            .filter(|symbol| {
                symbol.shared
                    || progs.dat.imports.iter().any(|name| name == symbol.name(&progs.dat))
            })
            .filter(|symbol| !progs.writes(&symbol.words))
            .map(|symbol| (symbol.words.start, symbol))
            .collect();
        if !imports.is_empty() {
            self.review_calls(progs, imports);
        }
        if progs.id != ProgsId::MAIN {
            self.review_copies(progs);
        }
    }

    fn review_calls(&self, progs: &Loaded, mut imports: HashMap<u32, &Symbol>) {
        // The width of the last store to each parameter, or 0 if that is not known, and where it is.
        let mut sizes = [(0, 0); MAX_PARAMETERS];
        for (at, statement) in (0..).zip(&progs.dat.statements) {
            for (role, word) in statement.roles() {
                let index = word.wrapping_sub(PARAMETERS) as usize;
                if let (Role::Write(width), Some(size)) = (role, sizes.get_mut(index / 3)) {
                    *size = (if index.is_multiple_of(3) { width } else { 3 }, at);
                }
            }
            let Form::Call { count, .. } = statement.op.form() else { continue };
            let passed = std::mem::take(&mut sizes);
            if let Some(symbol) = imports.remove(&statement.operands[0]) {
                self.review_call(progs, symbol, &passed[..usize::from(count)]);
            }
        }
    }

    fn review_call(&self, progs: &Loaded, import: &Symbol, passed: &[(u8, u32)]) {
        let name = import.name(&progs.dat);
        let function = Func(self.memory.word(progs.address(import.words.start)));
        let fits = |takes: &[u8]| {
            takes.len() == passed.len()
                && passed.iter().zip(takes).all(|(&(ours, _), &theirs)| ours == 0 || ours == theirs)
        };
        let message = match self.parameters(function) {
            None if function.is_null() => format!("import: {}", self.no_such(Scope::Upwards, name)),
            Some(takes) if !fits(&takes) => {
                let name = name.as_bstr().to_string();
                let analysis = Analysis::new(&progs.dat);
                let ty = |&(size, at): &(u8, u32)| match size {
                    0 => None,
                    3 => Some(Type::Vector),
                    _ => analysis.written_by(at),
                };
                let types: Vec<_> = passed.iter().map(ty).collect();
                self.mismatch(&format!("the call of {name}"), &types, &name, function)
            }
            _ => return,
        };
        self.notify_once(NoticeKind::BrokenLink, progs, message);
    }

    /// Globals are private, so one that only the mod writes stays zero in the addon.
    fn review_copies(&self, progs: &Loaded) {
        let main = self.main();
        for symbol in progs.wholes() {
            let (name, first) = (symbol.name(&progs.dat), symbol.words.start);
            let is_idle_copy = progs.uses[first as usize].contains(Use::READ)
                && !progs.writes(&symbol.words)
                && progs.block.contains(&progs.address(first))
                && symbol.words.clone().all(|word| progs.initial(word) == 0);
            let theirs = main.symbol(name).filter(|theirs| theirs.ty == symbol.ty);
            if is_idle_copy && theirs.is_some_and(|theirs| main.writes(&theirs.words)) {
                let (name, ty, main) = (name.as_bstr(), symbol.ty, &main.name);
                let message = format!(
                    "it reads {name}, which only {main} writes, and so sees a copy that stays \
                     zero; declare it `shared {ty} {name};` to bind it"
                );
                self.notify_once(NoticeKind::Warning, progs, message);
            }
        }
    }
}
