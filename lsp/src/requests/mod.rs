//! The answers to the editor's requests, and what they share.

mod completion;
mod hover;
mod references;
mod rename;
mod signature;
mod symbols;

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use lsp_types::{Location, LspRequestMethod, TextDocumentPositionParams, Uri};
use multiprogs_compiler::index::{DefinitionId, Token, TokenKind, tokens};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::addon::{self, ModFunction};
use crate::lookup::Scope;
use crate::paths::{self, HeaderCopies};
use crate::project::{FileId, Project};
use crate::sources::Documents;
use crate::text::Text;
use crate::workspace::Workspace;

pub fn capabilities() -> Value {
    json!({
        "textDocumentSync": { "openClose": true, "change": 2, "save": true },
        "completionProvider": { "triggerCharacters": [".", "$", "\""] },
        "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "renameProvider": { "prepareProvider": true },
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
    })
}

/// How new a build a request must wait for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    /// It comes with each keystroke, and uses the build for names alone.
    Names,
    /// One of the editor's current text.
    Text,
    /// One that has also looked at the disk again.
    Disk,
}

pub type Handler = fn(&Context, Value) -> Result<Value>;

pub fn handler(method: &str) -> Option<(Needs, Handler)> {
    use LspRequestMethod::*;
    macro_rules! with {
        ($needs:ident, $answer:path) => {
            (Needs::$needs, |context, params| call(context, params, $answer))
        };
    }
    let found: (Needs, Handler) = match LspRequestMethod::from(method) {
        TextDocumentCompletion => with!(Names, completion::complete),
        TextDocumentSignatureHelp => with!(Names, signature::help),
        TextDocumentHover => with!(Text, hover::hover),
        TextDocumentDefinition => with!(Text, references::definition),
        TextDocumentReferences => with!(Text, references::references),
        TextDocumentDocumentHighlight => with!(Text, references::highlights),
        TextDocumentDocumentSymbol => with!(Text, symbols::in_document),
        WorkspaceSymbol => with!(Text, symbols::in_workspace),
        TextDocumentPrepareRename => with!(Text, rename::prepare),
        TextDocumentRename => (Needs::Disk, |context, params| {
            Ok(json!(rename::rename(context, serde_json::from_value(params)?)?))
        }),
        _ => return None,
    };
    Some(found)
}

fn call<P: DeserializeOwned, R: Serialize>(
    context: &Context,
    params: Value,
    answer: fn(&Context, P) -> R,
) -> Result<Value> {
    Ok(serde_json::to_value(answer(context, serde_json::from_value(params)?))?)
}

/// What the editor can do.
pub struct Client {
    pub watches_files: bool,
    shows_markdown: bool,
    takes_label_offsets: bool,
}

impl Client {
    pub fn new(capabilities: &Value) -> Client {
        let formats = capabilities["textDocument"]["hover"]["contentFormat"].as_array();
        let signatures = &capabilities["textDocument"]["signatureHelp"]["signatureInformation"];
        Client {
            watches_files: capabilities["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"]
                == true,
            shows_markdown: formats.is_some_and(|formats| formats.contains(&json!("markdown"))),
            takes_label_offsets: signatures["parameterInformation"]["labelOffsetSupport"] == true,
        }
    }
}

pub struct Context<'a> {
    pub workspace: &'a Workspace,
    /// These can be newer than the workspace's, for a request that [`Needs::Names`].
    pub documents: &'a Documents,
    pub headers: &'a HeaderCopies,
    pub client: &'a Client,
}

impl<'a> Context<'a> {
    fn file(&self, uri: &Uri) -> Option<(&'a Project, FileId)> {
        let identity = self.headers.identity(&paths::file_path(uri)?);
        let owner = self.workspace.owners.get(&identity).into_iter();
        owner.chain(self.workspace.projects()).find_map(|it| Some((&**it, it.file(&identity)?)))
    }

    fn cursor(&self, at: &TextDocumentPositionParams) -> Option<Cursor<'a>> {
        let (project, file) = self.file(&at.text_document.uri)?;
        let source = &project.files[file];
        let open = self.documents.get(&source.identity).filter(|_| !source.is_built_in());
        let text = open.map_or(&source.text, |open| &open.text);
        Some(Cursor { project, file, text, offset: text.offset(at.position) })
    }

    /// Whether nothing but the cursor's line, and blanks around it, has changed since the build.
    pub fn is_only_typing(&self, params: &Value) -> bool {
        let at = TextDocumentPositionParams::deserialize(params).ok();
        let Some(cursor) = at.and_then(|at| self.cursor(&at)) else { return false };
        let (source, built) =
            (&cursor.project.files[cursor.file], &self.workspace.inputs.documents);
        let are_others_built = self.documents.iter().all(|(identity, open)| {
            let is_built = |built: &Arc<Text>| Arc::ptr_eq(built, &open.text);
            built.get(identity).is_some_and(|it| *identity == source.identity || is_built(&it.text))
        });
        let [new, old] = cursor.text.difference(&source.text);
        let line = cursor.text.line(cursor.text.line_number(cursor.offset));
        let is_typed = |at| line.contains(&at) || cursor.text.bytes[at].is_ascii_whitespace();
        are_others_built
            && new.into_iter().all(is_typed)
            && !source.text.bytes[old].trim_ascii().contains(&b'\n')
    }

    fn uri(&self, project: &Project, file: FileId) -> Option<Uri> {
        let source = &project.files[file];
        if let Some(open) = self.documents.get(&source.identity) {
            return Some(open.uri.clone());
        }
        let path = &project.index.files[file].path;
        let headers = self.workspace.inputs.settings.options.headers;
        let copy =
            if source.is_built_in() { Some(self.headers.path(path, headers)?) } else { None };
        Uri::from_file_path(copy.as_ref().unwrap_or(path)).ok()
    }

    fn location(&self, project: &Project, file: FileId, range: &Range<usize>) -> Option<Location> {
        let range = project.files.get(file)?.text.range(range);
        Some(Location { uri: self.uri(project, file)?, range })
    }
}

/// A place in a file, as the editor has it.
struct Cursor<'a> {
    project: &'a Project,
    file: FileId,
    text: &'a Text,
    offset: usize,
}

impl<'a> Cursor<'a> {
    fn scope(&self) -> Scope<'a> {
        let built = &self.project.files[self.file].text;
        let [changed, _] = self.text.difference(built);
        Scope::at(&self.project.index, self.file, &built.bytes, self.offset.min(changed.start))
    }

    /// The tokens up to the name or string that the cursor touches, if it touches one.
    fn tokens_to_word(&self) -> Option<Vec<Token>> {
        let all = tokens(&self.text.bytes).take_while(|token| token.range.start <= self.offset);
        let mut all: Vec<_> = all.collect();
        all.pop_if(|last| last.kind == TokenKind::Other && last.range.start == self.offset);
        let last = all.last()?;
        (last.kind != TokenKind::Other && self.offset <= last.range.end).then_some(all)
    }

    /// The text before the cursor and its tokens, as if one more letter of a name had been typed.
    /// So the last token is what is being written. There is none in a comment.
    fn typed(&self) -> Option<(Vec<u8>, Vec<Token>)> {
        let text = [&self.text.bytes[..self.offset], b"_"].concat();
        let all: Vec<_> = tokens(&text).collect();
        let last = all.last()?;
        (last.range.end == text.len() && last.kind != TokenKind::OpenComment).then_some((text, all))
    }

    /// The name at the cursor and what it means, which in a macro's body can be several things.
    fn name(&self) -> Option<(Range<usize>, Vec<DefinitionId>)> {
        let index = &self.project.index;
        let mentions: Vec<_> = index.files[self.file].mentions_at(self.offset).collect();
        if let Some(mention) = mentions.first() {
            let meanings = mentions.iter().rev().map(|it| it.definition);
            return Some((mention.range.clone(), meanings.collect()));
        }
        let tokens = self.tokens_to_word()?;
        let id = self.scope().meaning(&self.text.bytes, &tokens)?;
        Some((name_range(tokens.last()?, &index.definitions[id].name), vec![id]))
    }

    /// The mod's function that the last of some tokens names, as in `hookfunction("name"`.
    fn mod_function(&self, text: &[u8], tokens: &[Token]) -> Option<&'a ModFunction> {
        let (string, before) = tokens.split_last()?;
        if string.kind != TokenKind::String || !addon::is_name_argument(text, before) {
            return None;
        }
        let name = str::from_utf8(&text[addon::string_contents(text, string)]).ok()?;
        self.project.target.as_ref()?.functions.get(name)
    }
}

/// The part of a token that is a definition's name: not the `$` of a frame, nor the `_x` of an axis.
fn name_range(token: &Token, name: &str) -> Range<usize> {
    let start = token.range.start + usize::from(token.kind == TokenKind::Frame);
    start..start + name.len()
}

/// How well a name fits what was typed, where less is better: it starts with it, contains it, or
/// has its letters in order. Letter case does not count.
fn fit(name: &str, typed: &[u8]) -> Option<u8> {
    let mut letters = name.bytes();
    if !typed.iter().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(wanted))) {
        return None;
    }
    let is_at = |at: usize| name.as_bytes()[at..][..typed.len()].eq_ignore_ascii_case(typed);
    Some(match (0..=name.len() - typed.len()).find(|&at| is_at(at)) {
        Some(0) if name.len() == typed.len() => 0,
        Some(0) => 1,
        Some(_) => 2,
        None => 3,
    })
}
