//! Finds the comment that documents a declaration.

use bstr::ByteSlice;
use multiprogs_compiler::index::{Definition, DefinitionId, Kind, Role};

use crate::project::Project;
use crate::text::Text;

/// A longer comment is cut off, as it is more likely a licence or dead code.
const MAX_LINES: usize = 60;

/// The comment at a definition, or else at one of its prototypes.
pub fn documentation(project: &Project, id: DefinitionId) -> Option<String> {
    let definition = &project.index.definitions[id];
    at_definition(project, definition).or_else(|| {
        project.index.files.iter().zip(&project.files).find_map(|(indexed, file)| {
            let mentions = indexed.mentions.iter();
            let mut declarations =
                mentions.filter(|it| it.definition == id && it.role != Role::Use);
            declarations.find_map(|it| around(&file.text, it.range.start, definition))
        })
    })
}

pub fn at_definition(project: &Project, definition: &Definition) -> Option<String> {
    around(&project.files.get(definition.file)?.text, definition.range.start, definition)
}

/// The comment above a declaration and the one at the end of its line, without their frames.
fn around(text: &Text, offset: usize, definition: &Definition) -> Option<String> {
    let line = |number| text.bytes[text.line(number)].trim_ascii();
    let own = text.line_number(offset);
    // A long list of parameters can come before a function's name.
    let is_continued =
        |&number: &usize| definition.parameters.is_some() && line(number).ends_with(b",");
    let first = (0..own).rev().take(MAX_LINES).take_while(is_continued).last().unwrap_or(own);
    let mut lines = match definition.kind {
        Kind::Parameter => return None,
        Kind::Frame => Vec::new(),
        _ => comment_above((0..first).rev().map(line)),
    };
    lines.extend(comment_after(&text.bytes[offset..text.line(own).end.max(offset)]));
    let lines = lines.iter().take(MAX_LINES).map(|line| without_frame(line));
    let lines: Vec<_> = lines.filter(|line| *line != definition.name).collect();
    Some(lines.join("\n").trim().to_owned()).filter(|comment| !comment.is_empty())
}

/// Takes lines from the bottom up, and gives those of the comment from the top down.
fn comment_above<'a>(upwards: impl Iterator<Item = &'a [u8]>) -> Vec<&'a [u8]> {
    let (mut lines, mut is_inside) = (Vec::new(), false);
    for line in upwards {
        if is_inside || (line.ends_with(b"*/") && !line.starts_with(b"//")) {
            is_inside = !line.contains_str("/*");
            if !is_inside && !line.starts_with(b"/*") {
                break;
            }
        } else if !line.starts_with(b"//") {
            break;
        }
        lines.push(line);
    }
    lines.reverse();
    lines
}

fn comment_after(rest: &[u8]) -> Option<&[u8]> {
    let mut is_quoted = false;
    let start = (0..rest.len()).find(|&at| {
        is_quoted ^= rest[at] == b'"';
        !is_quoted && matches!(rest[at..], [b'/', b'/' | b'*', ..])
    });
    Some(&rest[start?..])
}

/// Leaves out the comment's marks, and rules such as `======`.
fn without_frame(line: &[u8]) -> String {
    let line = line.trim_ascii_end();
    let inside = line.strip_suffix(b"*/").unwrap_or(line).to_str_lossy();
    let inside = inside.trim_start_matches(['/', '*']).trim();
    if inside.contains(char::is_alphanumeric) { inside.to_owned() } else { String::new() }
}
