//! Finds the names that an addon will ask for later in a match, and that no progs has.

use std::collections::BTreeSet;

use multiprogs_dat::analysis::{Analysis, Symbol, Symbols, Use, survey};
use multiprogs_dat::{Body, Escaped, Form, MAX_PARAMETERS, PARAMETERS, Role, Type};
use multiprogs_vm::{Loaded, Vm};

const EXTERNCALL: u32 = 201;
/// What `externcall` calls in place of a function that is not there.
const FALLBACK: &str = "MissingFunc";

/// A complaint about each `shared` variable that an addon reads and that nothing gives a value.
pub fn unknown_shared(vm: &Vm, addon: &Loaded, analysis: &Analysis) -> Vec<String> {
    let others = vm.progs().into_iter().filter(|other| other.id() != addon.id());
    let others = others.map(|other| {
        let uses = survey(other.dat());
        (Symbols::new(other.dat(), &uses), uses, other)
    });
    let others: Vec<_> = others.collect();
    let is_set = |symbol: &Symbol, uses: &[Use], progs: &Loaded| {
        symbol.words.clone().any(|word| {
            uses[word as usize].intersects(Use::WRITTEN | Use::BASE)
                || progs.dat().initial(word)[0] != 0
        })
    };
    let exists = |name: &[u8]| {
        let has_it = others.iter().any(|(symbols, uses, other)| {
            let theirs = symbols.global(other.dat(), name);
            theirs.is_some_and(|it| !it.shared || is_set(it, uses, other))
        });
        has_it
            || vm.function(name).is_some()
            || vm.family().globals().any(|it| *it.name.as_bytes() == *name)
    };
    // The machine itself reports a function that is called.
    let is_read = |symbol: &Symbol| {
        let has =
            |flag| symbol.words.clone().any(|word| analysis.uses[word as usize].contains(flag));
        has(Use::READ) && !has(Use::CALLED)
    };
    let symbols = Symbols::new(addon.dat(), &analysis.uses).globals.into_iter();
    let imports = symbols
        .filter(|it| it.shared && !it.is_part && is_read(it) && !is_set(it, &analysis.uses, addon));
    // A star marks the compiler's own globals.
    let unknown =
        imports.map(|it| it.name(addon.dat())).filter(|it| !it.contains(&b'*') && !exists(it));
    unknown.map(|name| format!("shared: no other progs has {}", Escaped(name))).collect()
}

/// A complaint about each literal name in an `externcall` that is no function.
pub fn unknown_externcalls(vm: &Vm, addon: &Loaded, analysis: &Analysis) -> Vec<String> {
    let dat = analysis.dat;
    let (mut called, mut probed) = (BTreeSet::new(), BTreeSet::new());
    let mut arguments = [None; MAX_PARAMETERS];
    for statement in &dat.statements {
        let [a, b, c] = statement.operands;
        for (role, word) in statement.roles() {
            let slot = arguments.get_mut(word.wrapping_sub(PARAMETERS) as usize / 3);
            if let (Role::Write(_), Some(slot)) = (role, slot) {
                *slot = matches!(statement.op.form(), Form::Move(_)).then_some(a);
            }
        }
        let Form::Call { inline, .. } = statement.op.form() else { continue };
        let mut passed = std::mem::take(&mut arguments);
        passed[..inline.into()].copy_from_slice(&[Some(b), Some(c)][..inline.into()]);
        let constant = |index: usize| passed[index].filter(|&word| analysis.is_constant(word));
        let text = |index| {
            let word = constant(index).filter(|&it| analysis.type_of(it) == Some(Type::String))?;
            Some(dat.name(dat.initial(word)[0]))
        };
        let Some(callee) = analysis.function_in(a).map(|at| &dat.functions[at as usize]) else {
            continue;
        };
        match (callee.body(), dat.name(callee.name)) {
            (Body::Builtin(EXTERNCALL), _) => {
                let number = constant(0).map(|word| f32::from_bits(dat.initial(word)[0]) as i32);
                called.extend(text(1).map(|name| (name, number)));
            }
            // It asks first, and so may well cope without the function.
            (_, b"isfunction" | b"canhook") => probed.extend(text(0)),
            (_, b"externvalue") => probed.extend(text(1)),
            _ => {}
        }
    }
    let complaint = |(name, number): (&[u8], Option<i32>)| {
        let main = vm.main();
        let only = number
            .and_then(|number| [(0, &*main), (-1, addon)].into_iter().find(|it| it.0 == number));
        let find = |name: &[u8]| {
            only.map_or_else(|| vm.function(name), |(_, it)| vm.function_in(it, name))
        };
        // A prefix such as `1:` picks a progs by a number, which only a real server can tell.
        let is_fine = name.contains(&b':')
            || probed.contains(name)
            || find(name).or(find(FALLBACK.as_bytes())).is_some();
        (!is_fine).then(|| match only {
            Some((_, progs)) if vm.function(name).is_some() => {
                format!("externcall: there is no {} in {}", Escaped(name), progs.name())
            }
            _ => format!("externcall: {}", vm.no_such_name(name)),
        })
    };
    called.into_iter().filter_map(complaint).collect()
}
