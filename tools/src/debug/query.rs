//! What a user types as an expression: QuakeC, and three forms that only a debugger needs.
//!
//! `#3` is an entity, `$420` a word with no name, and `bots.dat:think` a name in one progs. Each is
//! swapped for a plain name, so that the compiler's parser can read the rest.

use anyhow::{Result, anyhow};
use multiprogs_compiler::Expression;

/// Followed by a number, this stands for one of the debugger's own forms.
const STAND_IN: &str = "__debugger_";

#[derive(Clone)]
pub struct Query {
    pub text: String,
    pub expression: Expression,
    /// Each of the debugger's own forms: the progs, if one is named, and the name.
    forms: Vec<(Option<String>, String)>,
}

impl Query {
    pub fn parse(text: &str) -> Result<Query> {
        let (mut plain, mut forms) = (String::new(), Vec::new());
        // The brackets and question marks that are still open.
        let (mut rest, mut open) = (text.trim(), Vec::new());
        while !rest.is_empty() {
            // Within `a ? b:c`, the colon is the operator's.
            let prefix = progs_prefix(rest).filter(|_| open.last() != Some(&"?"));
            let (progs, named) = prefix.map_or((None, rest), |(progs, rest)| (Some(progs), rest));
            let (token, after) = named.split_at(token_length(named));
            if progs.is_some() || token.starts_with(['#', '$']) {
                plain += &format!(" {STAND_IN}{} ", forms.len());
                forms.push((progs.map(str::to_owned), token.to_owned()));
            } else {
                plain += token;
            }
            match token {
                "?" | "(" | "[" => open.push(token),
                ":" | ")" | "]" => _ = open.pop(),
                _ => {}
            }
            rest = after;
        }
        let expression = Expression::parse(&plain).map_err(|complaint| anyhow!(complaint))?;
        Ok(Query { text: text.trim().to_owned(), expression, forms })
    }

    /// The progs and the name that a name in the expression stands for.
    pub fn meaning<'a>(&'a self, name: &'a str) -> (Option<&'a str>, &'a str) {
        let index = name.strip_prefix(STAND_IN).and_then(|digits| digits.parse::<usize>().ok());
        let form = index.and_then(|index| self.forms.get(index));
        form.map_or((None, name), |(progs, name)| (progs.as_deref(), name))
    }
}

/// How to write a name in one progs, so that [`Query::parse`] reads it back.
pub fn qualified(progs: &str, name: &str) -> String {
    let bare = format!("{progs}:{name}");
    if progs_prefix(&bare) == Some((progs, name)) { bare } else { format!("\"{progs}\":{name}") }
}

/// Splits `PROGS:` or `"PROGS":` from the name that follows it.
fn progs_prefix(text: &str) -> Option<(&str, &str)> {
    let (progs, rest) = match text.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"')?,
        None if text.starts_with(is_in_word) => {
            text.split_at(text.find(|c| !is_in_word(c) && !"./-".contains(c))?)
        }
        None => return None,
    };
    let starts_name = |c: char| c.is_alphabetic() || "_$".contains(c);
    Some((progs, rest.strip_prefix(':').filter(|name| name.starts_with(starts_name))?))
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The bytes in the word, the quotation or the one other character that a text starts with.
fn token_length(text: &str) -> usize {
    let mut characters = text.char_indices();
    let end = match characters.next() {
        Some((_, quote @ ('"' | '\''))) => {
            let mut is_escaped = false;
            characters.find(|&(_, c)| {
                let closes = c == quote && !is_escaped;
                is_escaped = c == '\\' && !is_escaped;
                closes
            });
            characters.next()
        }
        Some((_, c)) if is_in_word(c) || "#$".contains(c) => {
            characters.find(|&(_, c)| !is_in_word(c))
        }
        _ => characters.next(),
    };
    end.map_or(text.len(), |(at, _)| at)
}
