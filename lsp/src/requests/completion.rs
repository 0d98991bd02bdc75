//! Completes names, fields, members, frames, and the mod's functions in `hookfunction("`.

use std::collections::HashSet;

use lsp_types::{
    CompletionItem, CompletionItemKind as Icon, CompletionItemTextEdit, CompletionList,
    Documentation, TextDocumentPositionParams, TextEdit,
};
use multiprogs_compiler::index::{Definition, Kind, Members, Token, TokenKind};

use super::{Context, Cursor, fit, name_range};
use crate::lookup::{KEYWORDS, Namespace};
use crate::{addon, comments};

/// A longer list is marked as incomplete, so that the editor asks again as more is typed.
const MAX_ITEMS: usize = 1000;

enum Candidate<'a> {
    Defined(&'a Definition),
    /// `origin_x`, with the vector.
    Axis(String, &'a Definition),
    InMod(&'a str, &'a addon::ModFunction),
    Word(&'a str, Icon),
}

impl Candidate<'_> {
    fn name(&self) -> &str {
        match self {
            Candidate::Defined(definition) => &definition.name,
            Candidate::Axis(name, _) => name,
            Candidate::InMod(name, _) | Candidate::Word(name, _) => name,
        }
    }
}

pub fn complete(context: &Context, at: TextDocumentPositionParams) -> Option<CompletionList> {
    let cursor = context.cursor(&at)?;
    let (text, tokens) = cursor.typed()?;
    let (word, before) = tokens.split_last()?;
    let start = name_range(word, "").start + usize::from(word.kind == TokenKind::String);
    let typed = &text[start..cursor.offset];
    // The `.` of `1.` brings a request too.
    let is_number = |it: &Token| it.range.end == start && text[it.range.start].is_ascii_digit();
    let candidates = match word.kind {
        _ if before.last().is_some_and(is_number) => return None,
        TokenKind::Name | TokenKind::Frame => names(&cursor, &text, &tokens, typed),
        TokenKind::String if addon::is_name_argument(&text, before) => {
            let functions = cursor.project.target.as_ref()?.functions.iter();
            functions.map(|(name, function)| Candidate::InMod(name, function)).collect()
        }
        _ => return None,
    };
    let mut seen = HashSet::new();
    let fitting = candidates.iter().filter_map(|it| Some((fit(it.name(), typed)?, it)));
    let mut fitting: Vec<_> = fitting.filter(|(_, it)| seen.insert(it.name())).collect();
    fitting.sort_by_key(|&(fit, _)| fit);
    // Editors disagree on whether a `$` or a quote is part of the word, so they are told.
    let replaced =
        (word.kind != TokenKind::Name).then(|| cursor.text.range(&(start..cursor.offset)));
    let items = fitting.iter().take(MAX_ITEMS).enumerate().map(|(place, (_, candidate))| {
        let edit = replaced.map(|range| TextEdit { range, new_text: candidate.name().to_owned() });
        CompletionItem {
            sort_text: Some(format!("{place:04}")),
            text_edit: edit.map(CompletionItemTextEdit::TextEdit),
            ..item(&cursor, candidate)
        }
    });
    let is_incomplete = fitting.len() > MAX_ITEMS || !typed.is_empty();
    Some(CompletionList { is_incomplete, items: items.collect(), ..CompletionList::default() })
}

fn names<'a>(
    cursor: &Cursor<'a>,
    text: &[u8],
    tokens: &[Token],
    typed: &[u8],
) -> Vec<Candidate<'a>> {
    let scope = cursor.scope();
    let namespace = scope.namespace(text, tokens);
    let mut candidates = Vec::new();
    for definition in scope.visible(namespace).map(|id| &cursor.project.index.definitions[id]) {
        candidates.push(Candidate::Defined(definition));
        let is_vector = definition.members == Members::Axes && definition.parameters.is_none();
        if is_vector && typed.starts_with(definition.name.as_bytes()) {
            let axis = |axis| Candidate::Axis(format!("{}_{axis}", definition.name), definition);
            candidates.extend(["x", "y", "z"].map(axis));
        }
    }
    let (words, icon) = match namespace {
        Namespace::Plain => (&KEYWORDS[..], Icon::Keyword),
        Namespace::Of(Members::Axes) => (&["x", "y", "z"][..], Icon::Field),
        _ => return candidates,
    };
    candidates.extend(words.iter().map(|word| Candidate::Word(word, icon)));
    candidates
}

fn item(cursor: &Cursor, candidate: &Candidate) -> CompletionItem {
    let (icon, detail, documentation) = match candidate {
        Candidate::Defined(definition) | Candidate::Axis(_, definition) => {
            let comment = comments::at_definition(cursor.project, definition);
            (icon(definition.kind), Some(&definition.detail), comment)
        }
        Candidate::InMod(_, it) => (Icon::Function, Some(&it.declaration), Some(it.origin.clone())),
        Candidate::Word(_, icon) => (*icon, None, None),
    };
    CompletionItem {
        label: candidate.name().to_owned(),
        kind: Some(icon),
        detail: detail.cloned(),
        documentation: documentation.map(Documentation::String),
        ..CompletionItem::default()
    }
}

fn icon(kind: Kind) -> Icon {
    match kind {
        Kind::Function => Icon::Function,
        Kind::Variable | Kind::Parameter => Icon::Variable,
        Kind::Constant | Kind::Macro => Icon::Constant,
        Kind::Field | Kind::Member => Icon::Field,
        Kind::Type => Icon::Struct,
        Kind::Label => Icon::Reference,
        Kind::Frame => Icon::EnumMember,
    }
}
