//! Where a name is defined, and where it appears.

use std::ops::Range;

use lsp_types::{DocumentHighlight, Location, ReferenceParams, TextDocumentPositionParams};
use multiprogs_compiler::index::{DefinitionId, Mention, Role, Spelling, Token, TokenKind, tokens};

use super::{Context, name_range};
use crate::lookup::{KEYWORDS, Scope, is_name_byte, without_axis};
use crate::project::{FileId, Project};
use crate::text::Text;
use crate::workspace::is_list;

pub fn definition(context: &Context, at: TextDocumentPositionParams) -> Option<Vec<Location>> {
    let cursor = context.cursor(&at)?;
    let (project, index) = (cursor.project, &cursor.project.index);
    let mut includes = index.files[cursor.file].includes.iter();
    if let Some((_, file)) =
        includes.find(|(name, _)| (name.start..=name.end).contains(&cursor.offset))
    {
        return Some(vec![context.location(project, *file, &(0..0))?]);
    }
    let definitions = cursor.name()?.1.into_iter().map(|id| &index.definitions[id]);
    let written = definitions.filter(|definition| !definition.range.is_empty());
    Some(written.filter_map(|it| context.location(project, it.file, &it.range)).collect())
}

pub fn references(context: &Context, params: ReferenceParams) -> Option<Vec<Location>> {
    let cursor = context.cursor(&params.text_document_position_params)?;
    let (project, meanings) = (cursor.project, cursor.name()?.1);
    let mut locations = Vec::new();
    for (file, source) in project.files.iter().enumerate() {
        let mut found = mentions(project, file, &meanings);
        found.retain(|it| params.context.include_declaration || it.role == Role::Use);
        let Some(uri) = found.first().and_then(|_| context.uri(project, file)) else { continue };
        let locate =
            |it: &Mention| Location { uri: uri.clone(), range: source.text.range(&it.range) };
        locations.extend(found.iter().map(locate));
    }
    Some(locations)
}

pub fn highlights(
    context: &Context,
    at: TextDocumentPositionParams,
) -> Option<Vec<DocumentHighlight>> {
    let cursor = context.cursor(&at)?;
    let text = &cursor.project.files[cursor.file].text;
    let found = mentions(cursor.project, cursor.file, &cursor.name()?.1).into_iter();
    let written = found.filter(|mention| mention.spelling == Spelling::Written);
    Some(written.map(|it| DocumentHighlight { range: text.range(&it.range), kind: None }).collect())
}

/// The mentions of some definitions of one name in a file, also in code that was not compiled.
pub fn mentions(project: &Project, file: FileId, meanings: &[DefinitionId]) -> Vec<Mention> {
    let compiled = project.index.files[file].mentions.iter();
    let mut found: Vec<_> =
        compiled.filter(|it| meanings.contains(&it.definition)).cloned().collect();
    found.extend(uncompiled(project, file, meanings));
    found.sort_by_key(|mention| mention.range.start);
    found.dedup_by_key(|mention| mention.range.start);
    found
}

fn uncompiled(project: &Project, file: FileId, meanings: &[DefinitionId]) -> Vec<Mention> {
    let (indexed, text) = (&project.index.files[file], &project.files[file].text);
    let (name, bytes) = (&project.index.definitions[meanings[0]].name, &text.bytes);
    let is_unknown = |at: usize| indexed.mentions_at(at).next().is_none();
    let starts_word = |&at: &usize| !bytes[..at].last().copied().is_some_and(is_name_byte);
    if is_list(&indexed.path)
        || KEYWORDS.contains(&name.as_str())
        || !memchr::memmem::find_iter(bytes, name).filter(starts_word).any(is_unknown)
    {
        return Vec::new();
    }
    let all: Vec<_> = tokens(bytes).collect();
    let not_code = not_code(text, &all, name);
    let mention = |(at, token): (usize, &Token)| {
        let range = name_range(token, name);
        let word = &bytes[range.start..token.range.end];
        let is_candidate = [Some(word), without_axis(word)].contains(&Some(name.as_bytes()))
            && is_unknown(range.start)
            && !not_code.iter().any(|line| line.contains(&range.start));
        let scope = is_candidate.then(|| Scope::at(&project.index, file, bytes, range.start))?;
        let definition = scope.meaning(bytes, &all[..=at]).filter(|id| meanings.contains(id))?;
        Some(Mention { range, definition, role: Role::Use, spelling: Spelling::Written })
    };
    all.iter().enumerate().filter_map(mention).collect()
}

/// The lines in which `name` would be no name of the program: those that hold paths or remarks,
/// and the macros that have it as a parameter.
fn not_code(text: &Text, all: &[Token], name: &str) -> Vec<Range<usize>> {
    let spelling = |token: &Token| &text.bytes[token.range.clone()];
    let is_other = |rest: &[Token]| match rest {
        [hash, word, after @ ..] if spelling(hash) == b"#" => match (spelling(word), after) {
            (b"define", [own, open, list @ ..]) => {
                let mut parameters = list.iter().map(spelling).take_while(|it| *it != b")");
                own.range.end == open.range.start
                    && spelling(open) == b"("
                    && parameters.any(|parameter| parameter == name.as_bytes())
            }
            (word, _) => !matches!(word, b"if" | b"ifdef" | b"ifndef" | b"elif" | b"undef"),
        },
        [first, ..] => first.kind == TokenKind::Frame && MODEL_COMMANDS.contains(&spelling(first)),
        [] => false,
    };
    let starts = (0..all.len()).filter(|&at| is_other(&all[at..])).map(|at| all[at].range.start);
    let starts = starts.filter(|&start| text.line_before(start).trim_ascii().is_empty());
    let whole_line = |start| {
        let mut lines = (text.line_number(start)..).map(|number| text.line(number));
        let last = lines.find(|line| !text.bytes[line.clone()].trim_ascii_end().ends_with(b"\\"));
        start..last.map_or(start, |line| line.end)
    };
    starts.map(whole_line).collect()
}

const MODEL_COMMANDS: [&[u8]; 8] =
    [b"$frame", b"$cd", b"$origin", b"$base", b"$flags", b"$scale", b"$skin", b"$modelname"];
