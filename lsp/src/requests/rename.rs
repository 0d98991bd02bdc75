//! Renames something in every project that shares it, after compiling the result to see that
//! each name still means what it did.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use bstr::ByteSlice;
use lsp_types::{RenameParams, TextDocumentPositionParams, TextEdit, WorkspaceEdit};
use multiprogs_compiler::Severity;
use multiprogs_compiler::index::{DefinitionId, Kind, Spelling};

use super::Context;
use super::references::mentions;
use crate::lookup::{KEYWORDS, is_name, is_name_byte};
use crate::project::Project;
use crate::text::{Text, columns};

/// Where the old name starts, by the identity of each file.
type Sites = BTreeMap<PathBuf, BTreeSet<usize>>;

pub fn prepare(context: &Context, at: TextDocumentPositionParams) -> Option<lsp_types::Range> {
    let cursor = context.cursor(&at)?;
    Some(cursor.text.range(&cursor.name()?.0))
}

pub fn rename(context: &Context, params: RenameParams) -> Result<WorkspaceEdit> {
    let cursor = context.cursor(&params.text_document_position_params);
    let named = cursor.and_then(|cursor| Some((cursor.name()?, cursor)));
    let ((_, meanings), cursor) = named.context("there is nothing to rename here")?;
    let definition = &cursor.project.index.definitions[meanings[0]];
    let (old, new) = (definition.name.as_str(), params.new_name.as_str());
    let (new, is_sound) = match (definition.kind, new.strip_prefix('$').unwrap_or(new)) {
        (Kind::Frame, new) => (new, !new.is_empty() && new.bytes().all(is_name_byte)),
        _ => (new, is_name(new) && !KEYWORDS.contains(&new)),
    };
    ensure!(!definition.range.is_empty(), "`{old}` belongs to the compiler or its flags");
    ensure!(is_sound, "`{new}` cannot be a name");

    let mut sites = Sites::new();
    add_sites(cursor.project, &meanings, &mut sites)?;
    let others = other_projects(context, cursor.project);
    let projects: Vec<_> = [cursor.project].into_iter().chain(&others).collect();
    // A shared file or a macro can tie the name to further definitions, which have further uses.
    let mut before = Sites::new();
    while sites != before {
        before = sites.clone();
        for project in &projects {
            add_sites(project, &meanings_at(project, &before), &mut sites)?;
        }
    }

    let (mut changes, mut texts) = (HashMap::new(), context.workspace.inputs.texts());
    for (identity, starts) in &sites {
        let found = projects.iter().find_map(|project| Some((project, project.file(identity)?)));
        let (project, file) = found.context("a file has gone")?;
        let text = &project.files[file].text;
        ensure!(
            starts.iter().all(|&start| is_column_certain(text.line_before(start))),
            "open {} first: it is not UTF-8, and editors differ on its columns",
            identity.display()
        );
        let edit = |&start| TextEdit {
            range: text.range(&(start..start + old.len())),
            new_text: new.into(),
        };
        let uri = context.uri(project, file).context("a file has no URI")?;
        changes.insert(uri, starts.iter().map(edit).collect());
        texts.insert(identity.clone(), Arc::new(replaced(text, starts, old, new)));
    }
    for project in projects.iter().filter(|it| sites.keys().any(|file| it.file(file).is_some())) {
        let (renamed, ..) =
            Project::compile(&project.root, &texts, &context.workspace.inputs.settings);
        ensure!(has_same_meaning(project, &renamed), "`{new}` would clash with another name");
        ensure!(project.crc == renamed.crc, "engines know `{old}` by that name");
    }
    Ok(WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() })
}

/// The projects of the other open files, and those of the `.src` files nearby.
fn other_projects(context: &Context, own: &Project) -> Vec<Project> {
    let workspace = context.workspace;
    let mut roots: BTreeSet<_> = workspace.lists_near(&own.root).into_iter().collect();
    roots.extend(workspace.projects().map(|project| project.root.as_path()));
    roots.remove(own.root.as_path());
    let texts = workspace.inputs.texts();
    let projects =
        roots.into_iter().map(|root| Project::compile(root, &texts, &workspace.inputs.settings).0);
    projects.collect()
}

fn add_sites(project: &Project, meanings: &[DefinitionId], sites: &mut Sites) -> Result<()> {
    let Some(name) = meanings.first().map(|&id| &project.index.definitions[id].name) else {
        return Ok(());
    };
    for (file, source) in project.files.iter().enumerate() {
        for mention in mentions(project, file, meanings) {
            let (path, start) = (source.identity.display(), mention.range.start);
            ensure!(!source.is_built_in(), "`{name}` belongs to the header {path}");
            ensure!(
                mention.spelling != Spelling::Assembled,
                "`{name}` is put together from parts at {path}:{}",
                source.text.line_number(start) + 1
            );
            if mention.spelling == Spelling::Written {
                sites.entry(source.identity.clone()).or_default().insert(start);
            }
        }
    }
    Ok(())
}

/// All that a project means by the names at some sites.
fn meanings_at(project: &Project, sites: &Sites) -> Vec<DefinitionId> {
    let mut meanings = BTreeSet::new();
    for (indexed, source) in project.index.files.iter().zip(&project.files) {
        for &start in sites.get(&source.identity).into_iter().flatten() {
            meanings.extend(indexed.mentions_at(start).map(|mention| mention.definition));
        }
    }
    meanings.into_iter().collect()
}

/// Some editors show one character for each stray byte, and some one for a run of them.
fn is_column_certain(before: &[u8]) -> bool {
    before.is_utf8() || columns(before) as usize == before.len()
}

fn replaced(text: &Text, starts: &BTreeSet<usize>, old: &str, new: &str) -> Text {
    let (mut bytes, mut copied) = (Vec::new(), 0);
    for &start in starts {
        bytes.extend([&text.bytes[copied..start], new.as_bytes()].concat());
        copied = start + old.len();
    }
    bytes.extend(&text.bytes[copied..]);
    Text::new(bytes)
}

/// Definitions are numbered in order, so the numbers stay as they are unless a name is captured.
fn has_same_meaning(before: &Project, after: &Project) -> bool {
    let meanings = |project: &Project| -> Vec<_> {
        project.index.files.iter().flat_map(|file| &file.mentions).map(|it| it.definition).collect()
    };
    let errors = |project: &Project| {
        project
            .findings
            .iter()
            .filter(|it| it.severity == Severity::Error && it.code != "check")
            .count()
    };
    meanings(before) == meanings(after) && errors(after) <= errors(before)
}
