//! Leaves out what a program does not need of the files that have `#pragma library`.
//!
//! A declaration in such a file counts only if the program uses the name and does not declare it
//! itself. So a header can gain names without breaking or enlarging the programs that include it.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::Session;
use crate::names::{Symbol, word};
use crate::source::FileId;
use crate::syntax::{Declaration, Derived, ExprKind, Name, Tree, TypeKind};

/// Returns the declarations that the program could have used, for an editor to offer.
pub fn prune(tree: &mut Tree, libraries: &[FileId], session: &Session) -> Vec<Declaration> {
    if libraries.is_empty() {
        return Vec::new();
    }
    let in_library = |position| libraries.contains(&session.sources.file_id(position));
    let (mut offered, own): (Vec<_>, Vec<_>) =
        declared_names(tree).partition(|name| in_library(name.span.start));
    offered.sort_by_key(|name| name.span.start);
    let own: HashSet<Symbol> = own.iter().map(|name| name.symbol).collect();

    // A use within a library belongs to the declaration that it follows.
    let mut uses_by: HashMap<Symbol, Vec<Symbol>> = HashMap::new();
    let mut wanted = Vec::new();
    for expr in tree.exprs.values() {
        let symbol = match expr.kind {
            ExprKind::Name(word::RANDOMV) => word::RANDOM,
            ExprKind::Name(symbol) | ExprKind::Outside(symbol) => symbol,
            ExprKind::Derived(Derived::Power, ..) => word::POW,
            ExprKind::Derived(Derived::Order, ..) => word::STRCMP,
            _ => continue,
        };
        let earlier = offered.partition_point(|name| name.span.start <= expr.span.start);
        let uses = match offered[..earlier].last().filter(|_| in_library(expr.span.start)) {
            Some(user) => uses_by.entry(user.symbol).or_default(),
            None => &mut wanted,
        };
        uses.push(symbol);
        uses.extend(session.names.component(symbol).map(|(vector, _)| vector));
    }
    let mut needed = HashSet::new();
    while let Some(symbol) = wanted.pop() {
        if !own.contains(&symbol) && needed.insert(symbol) {
            wanted.extend(uses_by.remove(&symbol).unwrap_or_default());
        }
    }
    let mut unused = Vec::new();
    for declaration in &mut tree.declarations {
        let stays = |name: Name| needed.contains(&name.symbol) || !in_library(name.span.start);
        let all = std::mem::take(&mut declaration.declarators).into_iter();
        let (kept, mut declarators): (SmallVec<_>, SmallVec<_>) =
            all.partition(|it| stays(it.name));
        declaration.declarators = kept;
        declarators.retain(|declarator| !own.contains(&declarator.name.symbol));
        if !declarators.is_empty() {
            unused.push(Declaration { declarators, ..*declaration });
        }
    }
    unused
}

/// The names of all globals, fields, functions and values of enums.
fn declared_names(tree: &Tree) -> impl Iterator<Item = Name> {
    let declarators = tree.declarations.iter().flat_map(|declaration| &declaration.declarators);
    let values = tree.types.values().flat_map(|ty| match &ty.kind {
        TypeKind::Enum { values, .. } => &values[..],
        _ => &[],
    });
    let globals = declarators.filter(|declarator| declarator.owner.is_none());
    globals.map(|declarator| declarator.name).chain(values.map(|&(name, _)| name))
}
