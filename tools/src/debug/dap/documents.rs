//! What an editor shows for a frame: its source file, or else a listing of its function.

use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Context, Result};
use multiprogs_vm::Loaded;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::debug::Debugger;
use crate::debug::breakpoints::{Location, Point};
use crate::debug::stack::Call;
use crate::listing::{Listing, Names};
use crate::palette::Palette;

/// The protocol's `Source`, as a client sends it.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub struct Source {
    pub path: Option<PathBuf>,
    pub source_reference: usize,
}

/// How the client counts, from its `initialize` request.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase")]
pub struct Counting {
    lines_start_at1: Option<bool>,
    columns_start_at1: Option<bool>,
}

struct Listed {
    progs: Rc<Loaded>,
    function: u32,
    text: String,
}

impl Listed {
    /// Each statement's line, from 1, and its number, which is the first word of that line.
    fn statements(&self) -> impl Iterator<Item = (u32, u32)> {
        let number = |line: &str| line.split_whitespace().next()?.parse().ok();
        (1..).zip(self.text.lines()).filter_map(move |(at, line)| Some((at, number(line)?)))
    }
}

#[derive(Default)]
pub struct Documents {
    counting: Counting,
    /// By source reference, from 1.
    listings: Vec<Listed>,
}

impl Documents {
    pub fn new(counting: Counting) -> Documents {
        Documents { counting, listings: Vec::new() }
    }

    fn line_shift(&self) -> u32 {
        u32::from(self.counting.lines_start_at1 == Some(false))
    }

    pub fn client_line(&self, line: u32) -> u32 {
        line.saturating_sub(self.line_shift())
    }

    pub fn own_line(&self, client_line: u32) -> u32 {
        client_line.saturating_add(self.line_shift())
    }

    /// The `source`, `line` and `column` of a stack frame.
    pub fn position(&mut self, debugger: &Debugger, call: &Call) -> Result<Value> {
        let Some(((progs, function, _), statement)) = call.code().zip(call.statement) else {
            return Ok(json!({"line": 0, "column": 0, "presentationHint": "subtle"}));
        };
        let (source, line) = match call.source(&debugger.target.sources).zip(call.line()) {
            Some((file, line)) => {
                let name = file.path.file_name().unwrap_or_default().to_string_lossy();
                (json!({"name": name, "path": file.path.to_string_lossy()}), line)
            }
            None => {
                let reference = self.reference(debugger, progs, function)?;
                let line = self.listed(reference)?.statements().find(|(_, own)| *own == statement);
                let name = format!("{} ({})", progs.function_name(function), progs.name());
                (
                    json!({"name": name, "sourceReference": reference}),
                    line.map_or(1, |(line, _)| line),
                )
            }
        };
        let column = u32::from(self.counting.columns_start_at1 != Some(false));
        Ok(json!({"source": source, "line": self.client_line(line), "column": column}))
    }

    fn reference(
        &mut self,
        debugger: &Debugger,
        progs: &Rc<Loaded>,
        function: u32,
    ) -> Result<usize> {
        let is_it =
            |listed: &Listed| Rc::ptr_eq(&listed.progs, progs) && listed.function == function;
        if let Some(index) = self.listings.iter().position(is_it) {
            return Ok(index + 1);
        }
        let names = Names::new(progs.dat(), debugger.game().vm());
        let listing =
            Listing::new(progs.name(), names, &debugger.target.sources, Palette::default());
        let mut text = Vec::new();
        listing.heading(&mut text, function)?;
        listing.body(&mut text, function, None)?;
        self.listings.push(Listed {
            progs: progs.clone(),
            function,
            text: String::from_utf8(text)?,
        });
        Ok(self.listings.len())
    }

    fn listed(&self, reference: usize) -> Result<&Listed> {
        self.listings.get(reference.wrapping_sub(1)).context("there is no such source")
    }

    pub fn text(&self, reference: usize) -> Result<&str> {
        Ok(&self.listed(reference)?.text)
    }

    /// The statement on or after one of the client's lines in a listing, or else its last.
    pub fn location(&self, reference: usize, line: u32) -> Result<Location> {
        let listed = self.listed(reference)?;
        let found = listed.statements().find(|(own, _)| *own >= self.own_line(line));
        let (_, statement) =
            found.or(listed.statements().last()).context("the listing is empty")?;
        Ok(Location {
            condition: None,
            progs: Some(listed.progs.name().to_owned()),
            point: Point::Statement(statement),
        })
    }
}
