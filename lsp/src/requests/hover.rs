//! Shows a name's declaration and its comment.

use lsp_types::{Contents, Hover, MarkupContent, MarkupKind, TextDocumentPositionParams};

use super::Context;
use crate::comments;

pub fn hover(context: &Context, at: TextDocumentPositionParams) -> Option<Hover> {
    let cursor = context.cursor(&at)?;
    let (range, declaration, comment) = match cursor.name() {
        Some((range, meanings)) => {
            let definition = &cursor.project.index.definitions[meanings[0]];
            (range, &definition.detail, comments::documentation(cursor.project, meanings[0]))
        }
        None => {
            let tokens = cursor.tokens_to_word()?;
            let function = cursor.mod_function(&cursor.text.bytes, &tokens)?;
            (tokens.last()?.range.clone(), &function.declaration, Some(function.origin.clone()))
        }
    };
    let parts = [("quakec", Some(declaration)), ("text", comment.as_ref())].into_iter();
    let parts = parts.filter_map(|(language, text)| Some((language, text?)));
    let (kind, parts): (_, Vec<_>) = match context.client.shows_markdown {
        true => {
            (MarkupKind::Markdown, parts.map(|(language, text)| fenced(language, text)).collect())
        }
        false => (MarkupKind::PlainText, parts.map(|(_, text)| text.clone()).collect()),
    };
    let contents = Contents::MarkupContent(MarkupContent { kind, value: parts.join("\n\n") });
    Some(Hover { contents, range: Some(cursor.text.range(&range)) })
}

/// A block that nothing in `text` can end, so that a source's words never become markup.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}
