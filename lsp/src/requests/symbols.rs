//! Lists what a file declares, and searches the names of all open projects.

use std::collections::{HashMap, HashSet};

use lsp_types::{
    BaseSymbolInformation, DocumentSymbolParams, Location, SymbolInformation, SymbolKind,
    WorkspaceSymbolParams,
};
use multiprogs_compiler::index::{Definition, Kind, Role};

use super::{Context, fit};

/// The editor searches again as more is typed.
const MAX_FOUND: usize = 1000;

pub fn in_document(
    context: &Context,
    params: DocumentSymbolParams,
) -> Option<Vec<SymbolInformation>> {
    let (project, file) = context.file(&params.text_document.uri)?;
    let (indexed, text) = (&project.index.files[file], &project.files[file].text);
    let bodies: HashMap<_, _> =
        indexed.bodies.iter().map(|it| (it.range.start, &it.range)).collect();
    let declarations = indexed.mentions.iter().filter(|mention| mention.role != Role::Use);
    let symbols = declarations.filter_map(|mention| {
        let definition = &project.index.definitions[mention.definition];
        let is_repeat = definition.file == file && definition.range != mention.range;
        let range = bodies.get(&mention.range.start).copied().unwrap_or(&mention.range);
        let location = Location { uri: params.text_document.uri.clone(), range: text.range(range) };
        let kind = symbol_kind(definition).filter(|_| !is_repeat)?;
        Some(symbol(definition, kind, location))
    });
    Some(symbols.collect())
}

pub fn in_workspace(context: &Context, params: WorkspaceSymbolParams) -> Vec<SymbolInformation> {
    let mut found = Vec::new();
    for project in context.workspace.projects() {
        found.extend(project.index.definitions.iter().filter_map(|definition| {
            let kind = symbol_kind(definition).filter(|_| !definition.range.is_empty())?;
            Some((fit(&definition.name, params.query.as_bytes())?, project, definition, kind))
        }));
    }
    found.sort_by_key(|&(fit, ..)| fit);
    let mut seen = HashSet::new();
    let symbols = found.into_iter().filter_map(|(_, project, definition, kind)| {
        let Definition { name, file, range, .. } = definition;
        seen.insert((name, &project.files[*file].identity, range.start)).then_some(())?;
        Some(symbol(definition, kind, context.location(project, *file, range)?))
    });
    symbols.take(MAX_FOUND).collect()
}

/// `None` for what would only crowd the list.
fn symbol_kind(definition: &Definition) -> Option<SymbolKind> {
    Some(match definition.kind {
        _ if definition.is_local => return None,
        Kind::Parameter | Kind::Label | Kind::Frame => return None,
        Kind::Function => SymbolKind::Function,
        Kind::Variable => SymbolKind::Variable,
        Kind::Constant | Kind::Macro => SymbolKind::Constant,
        Kind::Field | Kind::Member => SymbolKind::Field,
        Kind::Type => SymbolKind::Struct,
    })
}

#[expect(deprecated, reason = "the struct has no default for its field `deprecated`")]
fn symbol(definition: &Definition, kind: SymbolKind, location: Location) -> SymbolInformation {
    let name = definition.name.clone();
    let base_symbol_information =
        BaseSymbolInformation { name, kind, tags: None, container_name: None };
    SymbolInformation { deprecated: None, location, base_symbol_information }
}
